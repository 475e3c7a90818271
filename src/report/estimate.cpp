
#include "core/format.hpp"
#include "report/chart.hpp"
#include "report/sections.hpp"
#include "report/view.hpp"
#include "report/wording.hpp"

namespace ensgen::report {
namespace {

struct Statistic {
  std::string subject;
  std::string name;  // as in statistics.csv
  double value;
  double low;
  double high;

  double halfwidth() const { return (high - low) / 2; }
};

/// "q0.05" is the "5% quantile".
std::string spelt_out(const std::string& statistic) {
  if (statistic == "std") return "standard deviation";
  if (statistic.starts_with("p_above_")) return "probability above " + statistic.substr(8);
  if (!statistic.starts_with('q')) return statistic;
  return formatted("{:g}% quantile", 100 * std::strtod(&statistic[1], nullptr));
}

std::string confidence(const Run& run) {
  return formatted("{:g}%", 100 * run.number("/confidence"));
}

/// The quantiles, then the probabilities.
std::vector<std::string> tails_of(const Run& run) {
  std::vector<std::string> names = run.file().members("statistics");
  std::erase_if(names, [&](const std::string& name) {
    return !run.file().has("statistics/" + name + "_low");
  });
  std::ranges::sort(names, {}, [](const std::string& name) {
    const bool quantile = name.starts_with('q');
    return std::pair(!quantile, std::strtod(&name[quantile ? 1 : name.rfind('_') + 1], nullptr));
  });
  return names;
}

/// Those of the first outputs, if they have no coordinates.
std::vector<Statistic> output_statistics(const Run& run) {
  if (run.mesh().dimension() > 0) return {};
  const std::size_t count = std::min(run.mesh().nodes(), Table::most_rows);
  std::vector<std::string> outputs = run.texts("output_names");
  while (outputs.size() < count) outputs.push_back(formatted("output {}", outputs.size() + 1));
  std::vector<std::string> names = tails_of(run);
  names.insert(names.begin(), {"mean", "std"});

  std::vector<Statistic> all(count * names.size());
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto column = [&](const char* end) { return run.field("statistics/" + names[k] + end); };
    const std::vector<double> value = column("");
    const std::vector<double> halfwidth = column("_halfwidth");
    const std::vector<double> low = column("_low");
    const std::vector<double> high = column("_high");
    for (std::size_t i = 0; i < count; ++i) {
      Statistic& row = all[i * names.size() + k];
      row = {outputs[i], names[k], value[i], low[i], high[i]};
      if (k >= 2) continue;
      row.low = value[i] - halfwidth[i];
      row.high = value[i] + halfwidth[i];
      if (names[k] == "std" && row.low < 0) row.low = 0;
    }
  }
  return all;
}

std::vector<Statistic> quantity_statistics(const Run& run) {
  const std::vector<std::string> subjects = run.texts("quantities/quantity");
  const std::vector<std::string> names = run.texts("quantities/statistic");
  const auto column = [&](const std::string& name) {
    return numbers(run.file(), "quantities/" + name, subjects.size());
  };
  const std::vector<double> value = column("value");
  const std::vector<double> low = column("low");
  const std::vector<double> high = column("high");
  std::vector<Statistic> all;
  for (std::size_t i = 0; i < std::min(subjects.size(), names.size()); ++i) {
    all.push_back({subjects[i], names[i], value[i], low[i], high[i]});
  }
  return all;
}

std::string with_interval(double value, double halfwidth) {
  return rounded_within(value, halfwidth) +
         (std::isnan(halfwidth) ? "" : " ± " + rounded(halfwidth, 2));
}

/// "the mean of a is 1 ± 0.1, that of b is 2 ± 0.1 and that of c is 3 ± 0.1"
std::string first_means(std::vector<Statistic> statistics) {
  constexpr std::size_t most = 3;
  std::erase_if(statistics, [](const Statistic& row) { return row.name != "mean"; });
  statistics.resize(std::min(statistics.size(), most));
  std::string text;
  for (const Statistic& row : statistics) {
    const char* const joint = &row == &statistics.back() ? " and that" : ", that";
    text += formatted("{} of {} is {}", text.empty() ? "The mean" : joint,
                      shortened(row.subject, 30), with_interval(row.value, row.halfwidth()));
  }
  return text;
}

void add_table(Page& page, const Run& run, const std::string& subject,
               const std::vector<Statistic>& statistics, const std::string& whole) {
  Table table{{subject, "Statistic", "Estimate", confidence(run) + " interval"}, 2};
  const std::string* last = nullptr;
  for (const Statistic& row : statistics) {
    const auto shown = [&](double value) { return rounded_within(value, row.halfwidth()); };
    table.rows.push_back({last != nullptr && *last == row.subject ? "" : row.subject,
                          spelt_out(row.name), shown(row.value),
                          std::isnan(row.low) ? "–" : shown(row.low) + " to " + shown(row.high)});
    last = &row.subject;
  }
  page.table(table, whole);
}

void add_histograms(Page& page, const Run& run) {
  const std::vector<std::string> names = run.texts("histograms/names");
  const Matrix<double> solved = run.matrix("histograms/solved", names.size());
  const Matrix<double> generated = run.matrix("histograms/generated", names.size());
  const auto charts = mapped(counting(names.size()), [&](std::size_t j) {
    return histogram(
        names[j], {{"solved", grey_pen, solved.column(j)}, {"generated", 1, generated.column(j)}});
  });
  const auto count = [](const Matrix<double>& rows) { return to_real(rows.rows()); };
  page.figure(
      "histograms", drawn(charts),
      formatted("Distributions over {}{}.", counted(count(solved), "solve"),
                generated.rows() == 0 ? ""
                                      : formatted(" and {}, without the estimator's correction",
                                                  counted(count(generated), "generated sample"))));
}

/// Of the statistics whose names start with `initial`.
void add_tail_maps(Page& page, const Run& run, const View& view, const std::string& kind,
                   char initial, Colours colours) {
  constexpr std::size_t most = 6;
  std::vector<std::string> tails = tails_of(run);
  std::erase_if(tails, [&](const std::string& name) { return !name.starts_with(initial); });
  const std::size_t abreast = tails.size() == 4 ? 2 : 3;
  std::vector<FieldRow> rows;
  for (std::size_t i = 0; i < std::min(tails.size(), most); ++i) {
    if (i % abreast == 0) rows.push_back({.colours = colours});
    rows.back().fields.push_back({spelt_out(tails[i]), run.field("statistics/" + tails[i])});
  }
  page.figure(kind, arranged(view.panels(rows), abreast),
              formatted("The {}, point by point.{}{}", kind, view.remark(),
                        tails.size() > most ? " The rest are in statistics.csv." : ""));
}

void add_maps(Page& page, const Run& run, const View& view) {
  const auto row = [&](const std::string& title, const std::string& name, Colours colours) {
    return FieldRow{{{title, run.field("statistics/" + name)}}, colours};
  };
  page.figure(
      "moments",
      arranged(
          view.panels({row("mean", "mean", Colours::values),
                       row("standard deviation", "std", Colours::magnitudes),
                       row("half-width of the mean", "mean_halfwidth", Colours::magnitudes),
                       row("half-width of the std. dev.", "std_halfwidth", Colours::magnitudes)}),
          2),
      formatted("The mean and the standard deviation{}.{}",
                std::isfinite(run.number("/mean_halfwidth"))
                    ? formatted(", and the half-widths of their {} intervals", confidence(run))
                    : "",
                view.remark()));
  add_tail_maps(page, run, view, "quantiles", 'q', Colours::values);
  add_tail_maps(page, run, view, "probabilities", 'p', Colours::magnitudes);
}

void add_samples(Page& page, const Run& run, const View& view) {
  constexpr std::size_t most = 4;
  const Matrix<double> solved = run.matrix("samples/solved", run.mesh().nodes());
  const Matrix<double> generated = run.matrix("samples/generated", run.mesh().nodes());
  if (solved.rows() == 0) return;
  std::vector<FieldRow> rows{{numbered_fields("solved", solved, most)}};
  std::string caption = "Some of the solves.";
  if (generated.rows() == solved.rows()) {
    rows.push_back({numbered_fields("generated", generated, most)});
    const Range made = view.range_of(rows[1].fields);
    rows[0].range = rows[1].range =
        view.range_of(rows[0].fields).include(made.low).include(made.high);
    rows.push_back(
        {numbered_fields("difference", plus(generated, -1, solved), most), Colours::differences});
    caption =
        "Solves, what a generator that had not seen them gave for the same parameters, and the "
        "second minus the first.";
  }
  page.figure("samples", arranged(view.panels(rows), rows[0].fields.size()),
              caption + view.remark());
}

void add_candidates(Page& page, const Run& run) {
  page.paragraph(run.text("/generator") == "none"
                     ? "The estimate uses the solves alone."
                     : formatted("The generator is {}, which gave {}. Solves that it had not "
                                 "seen correct them.",
                                 run.text("/generator"),
                                 counted(run.number("/generated"), "sample")));
  Table table{{"Tried", "Held-out error", "Expected half-width"}};
  for (const std::string& candidate : run.entries("/candidates")) {
    table.rows.push_back({last_part(candidate),
                          rounded(run.number(candidate + "/held_out_error"), 2),
                          rounded(run.number(candidate + "/expected_halfwidth"), 2)});
  }
  if (table.rows.size() > 1) page.table(table);
}

}  // namespace

std::string estimate_answer(const Run& run, const std::string& solves) {
  const double halfwidth = run.number("/mean_halfwidth");
  const std::size_t nodes = run.mesh().nodes();
  std::string text = first_means(output_statistics(run));
  if (text.empty()) {
    text = formatted("The mean, as an RMS over {}, is {}", counted(to_real(nodes), "node"),
                     with_interval(rms(run.field("statistics/mean")), halfwidth));
  }
  text += std::isnan(halfwidth) ? ", with no interval" : " at " + confidence(run) + " confidence";
  text += ", from " + solves;
  if (const double plain = run.number("/monte_carlo_solves"); std::isfinite(plain)) {
    text += "; Monte Carlo would have needed about " + roughly(plain);
    if (run.mesh().dimension() == 0 && nodes > 1) {
      text += " for the same RMS half-width over " + counted(to_real(nodes), "output");
    }
  }
  const std::string quantities = first_means(quantity_statistics(run));
  return text + "." + (quantities.empty() ? "" : " " + quantities + ".");
}

void add_estimate(Page& page, const Run& run) {
  page.warning(run.text("/intervals_withheld"));
  if (const double met = run.number("/tolerance_met"); !std::isnan(met)) {
    const std::string text =
        formatted("The tolerance of {} was {}: the RMS half-width of the mean is {}.",
                  rounded(run.number("/tolerance"), 2), met == 0 ? "not reached" : "reached",
                  rounded(run.number("/mean_halfwidth"), 2));
    met == 0 ? page.warning(text) : page.paragraph(text);
  }
  page.paragraph(run.text("/note"));

  const View view(run.mesh());
  page.section("Statistics");
  if (view.shows_fields()) add_maps(page, run, view);
  add_table(page, run, "Output", output_statistics(run), "statistics.csv");
  add_table(page, run, "Quantity", quantity_statistics(run), "quantities.csv");
  add_histograms(page, run);
  add_sobol_indices(page, run, view);
  page.section("The generator");
  add_candidates(page, run);
  if (view.shows_fields()) add_samples(page, run, view);
}

}  // namespace ensgen::report
