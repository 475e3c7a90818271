
#include "core/format.hpp"
#include "report/chart.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

namespace ensgen::report {
namespace {

const char* const plain_sampling = "monte-carlo";

struct Measure {
  std::string name;
  std::string title;
};

const std::vector<Measure>& measures() {
  static const std::vector<Measure> all{
      {"mean_error", "error of the mean"}, {"std_error", "error of the std. dev."},
      {"spread_ratio", "spread ratio"},    {"w1_mean", "W1 of the mean"},
      {"w1_scalar", "W1 of a quantity"},   {"w1_pair", "W1 of the pair"},
      {"residual", "PDE residual"}};
  return all;
}

/// One generator at one size: a line of the printed table.
struct Entry {
  std::string pointer;  // in the summary
  std::string generator;
  double size;
  std::vector<std::size_t> rows;  // of /errors, without the ensembles that diverged
};

class Errors {
 public:
  explicit Errors(const Run& run) : run_(&run) {
    const std::vector<std::string> generators = run.texts("errors/generator");
    count_ = generators.size();
    const std::vector<double> sizes = column("size");
    const std::vector<double> spreads = column("spread_ratio");
    for (const std::string& pointer : run.entries("/errors")) {
      Entry entry{pointer, run.text(pointer + "/generator"), run.number(pointer + "/size")};
      for (std::size_t i = 0; i < count_; ++i) {
        if (generators[i] == entry.generator && sizes[i] == entry.size) entry.rows.push_back(i);
      }
      if (entry.rows.empty()) continue;
      // The summary counts those that diverged, and they are the ones with the widest spread.
      std::ranges::sort(entry.rows, {}, [&](std::size_t i) {
        return std::isnan(spreads[i]) ? INFINITY : spreads[i];
      });
      for (auto left = std::lround(of(entry, "ensembles_diverged"));
           left > 0 && !entry.rows.empty(); --left) {
        entry.rows.pop_back();
      }
      entries.push_back(std::move(entry));
    }
  }

  double of(const Entry& entry, const std::string& name) const {
    return run_->number(entry.pointer + "/" + name);
  }

  bool has(const Measure& measure) const {
    return std::ranges::any_of(entries,
                               [&](const Entry& entry) { return of(entry, measure.name) > 0; });
  }

  /// The range of a measure over an entry's ensembles, given its column.
  static Range band(const Entry& entry, const std::vector<double>& values) {
    Range range;
    for (const std::size_t row : entry.rows) range.include(values[row]);
    return range;
  }

  std::vector<double> column(const std::string& name) const {
    return numbers(run_->file(), "errors/" + name, count_);
  }

  std::vector<Entry> entries;

 private:
  const Run* run_;
  std::size_t count_;
};

Chart against_size(const Run& run, const Errors& errors, const Measure& measure) {
  const bool is_ratio = measure.name == "spread_ratio";
  Chart chart{measure.title,
              {"solves, N", Spacing::logarithmic},
              {.spacing = is_ratio ? Spacing::linear : Spacing::logarithmic}};
  const std::vector<double> values = errors.column(measure.name);
  for (const std::string& generator : generators_of(run)) {
    Series series{generator, Mark::marked_line, pen_of(run, generator)};
    for (const Entry& entry : errors.entries) {
      if (entry.generator != generator) continue;
      const Range band = Errors::band(entry, values);
      series.x.push_back(entry.size);
      series.y.push_back(errors.of(entry, measure.name));
      series.low.push_back(band.low);
      series.high.push_back(band.high);
      if (chart.series.empty()) chart.x.ticks.push_back({entry.size, grouped(entry.size)});
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

/// By the central limit theorem, plain sampling's error of the mean is this over √N.
double reference_spread(const Run& run) { return rms(run.field("reference/std")); }

/// The c for which c / √N fits a series best, on logarithmic axes.
double fitted_constant(const Series& series) {
  double sum = 0;
  for (std::size_t i = 0; i < series.x.size(); ++i)
    sum += std::log(series.y[i] * std::sqrt(series.x[i]));
  return std::exp(sum / to_real(series.x.size()));
}

void add_guides(Chart& chart, double constant, double reference_error) {
  const std::vector<double> sizes = chart.series.front().x;
  Series guide{"1/√N", Mark::dashed_line, grey_pen, sizes};
  for (const double size : sizes) guide.y.push_back(constant / std::sqrt(size));
  chart.series.push_back(guide);
  chart.series.push_back({"the reference's own error", Mark::dotted_line, grey_pen, sizes,
                          std::vector(sizes.size(), reference_error)});
}

void add_error_figures(Page& page, const Run& run, const Errors& errors) {
  std::vector<Chart> moments;
  std::vector<Chart> others;
  for (const Measure& measure : measures()) {
    if (!errors.has(measure)) continue;
    Chart chart = against_size(run, errors, measure);
    const double reference_error = run.number("/reference/" + measure.name);
    if (std::isnan(reference_error)) {
      others.push_back(std::move(chart));
      continue;
    }
    chart.y.label = "RMS error";
    add_guides(chart,
               measure.name == "mean_error" ? reference_spread(run)
                                            : fitted_constant(chart.series.front()),
               reference_error);
    moments.push_back(std::move(chart));
  }
  page.figure("errors", drawn(moments),
              formatted("Errors against a reference of {}. Lines are the RMS over datasets and "
                        "repetitions, and bands their whole range. The 1/√N guide is σ/√N for "
                        "the mean, and is fitted to Monte Carlo for the standard deviation.",
                        counted(run.number("/reference/solves"), "solve")));
  page.figure("measures", drawn(others),
              "Further measures, with lines and bands as above. The spread ratio is an ensemble's "
              "RMS standard deviation over the reference's, so 1 is right.");
}

void add_error_table(Page& page, const Errors& errors) {
  Table table{{"Generator", "N"}};
  for (const Entry& entry : errors.entries)
    table.rows.push_back({entry.generator, grouped(entry.size)});
  for (const Measure& measure : measures()) {
    if (!errors.has(measure)) continue;
    table.header.push_back(measure.title);
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      table.rows[i].push_back(rounded(errors.of(errors.entries[i], measure.name)));
    }
  }
  page.table(table, "summary.json");
}

void warn_of_divergence(Page& page, const Errors& errors) {
  std::string list;
  for (const Entry& entry : errors.entries) {
    const double count = errors.of(entry, "ensembles_diverged");
    if (count > 0) {
      list += formatted("{}{} of {} at N = {}", list.empty() ? "" : "; ", grouped(count),
                        entry.generator, grouped(entry.size));
    }
  }
  if (!list.empty()) page.warning("Some ensembles diverged, and are left out: " + list + ".");
}

void add_study_samples(Page& page, const Run& run, const View& view) {
  const std::size_t most = generators_of(run).size() > 10 ? 2 : 4;
  std::vector<std::string> sources = generators_of(run);
  sources.insert(sources.begin(), "solved");
  std::vector<FieldRow> rows;
  for (const std::string& source : sources) {
    const Matrix<double> samples = run.matrix("samples/" + source, run.mesh().nodes());
    if (samples.rows() > 0) rows.push_back({numbered_fields(source, samples, most)});
  }
  if (rows.empty()) return;
  std::size_t abreast = most;
  for (const FieldRow& row : rows) abreast = std::min(abreast, row.fields.size());
  for (FieldRow& row : rows) row.fields.resize(abreast);
  page.figure("samples", arranged(view.panels(rows), abreast),
              "Samples, with each generator's from its largest model. They are independent draws, "
              "so a column's need not match." +
                  view.remark());
}

void add_study_histograms(Page& page, const Run& run) {
  if (!run.file().has("reference/quantities")) return;
  const Matrix<double> reference = run.file().grid("reference/quantities");
  std::vector<std::string> names = run.texts("reference/quantity_names");
  std::vector<Chart> charts;
  for (std::size_t j = 0; j < reference.columns(); ++j) {
    std::vector<Sample> samples{{"reference", grey_pen, reference.column(j)}};
    for (const std::string& generator : run.file().members("models")) {
      const std::string dataset = run.largest_model(generator) + "/ensembles/quantities";
      samples.push_back(
          {generator, pen_of(run, generator), run.matrix(dataset, reference.columns()).column(j)});
    }
    charts.push_back(
        histogram(j < names.size() ? names[j] : formatted("quantity {}", j + 1), samples));
  }
  page.figure("histograms", drawn(charts),
              "The quantities' distributions in the reference, and from each generator's largest "
              "model of the first dataset.");
}

}  // namespace

std::string study_answer(const Run& run, const std::string& solves) {
  const Errors errors(run);
  const auto error = [&](const Entry& entry) { return errors.of(entry, "mean_error"); };
  const Entry* best = nullptr;
  const Entry* plain = nullptr;
  for (const Entry& entry : errors.entries) {
    if (entry.size != errors.entries.back().size || std::isnan(error(entry))) continue;
    if (entry.generator == plain_sampling) {
      plain = &entry;
    } else if (best == nullptr || error(entry) < error(*best)) {
      best = &entry;
    }
  }
  const std::string spent = "The study spent " + solves + ".";
  if (best == nullptr) best = plain;
  if (best == nullptr) return "No error could be measured. " + spent;

  std::string text =
      formatted("From {}, {}{} gives the mean with an RMS error of {}",
                counted(best->size, "solve"), best->generator,
                generators_of(run).size() > 2 && best != plain ? ", the best of those tried," : "",
                rounded(error(*best), 2));
  if (best->rows.size() > 1) {
    const Range band = Errors::band(*best, errors.column("mean_error"));
    text += formatted(" ({} to {} over {} ensembles)", rounded(band.low, 2), rounded(band.high, 2),
                      best->rows.size());
  }
  const double needed = std::pow(reference_spread(run) / error(*best), 2);
  if (plain != nullptr && plain != best && std::isfinite(needed)) {
    text += formatted("; Monte Carlo has {}, and would have needed about {} solves on average",
                      rounded(error(*plain), 2), roughly(needed));
  }
  if (error(*best) < 2 * run.number("/reference/mean_error")) {
    text += ". The reference is too small to measure a lower error";
  }
  return text + ". " + spent;
}

void add_study(Page& page, const Run& run) {
  const Errors errors(run);
  warn_of_divergence(page, errors);
  page.paragraph(run.text("/note"));
  page.section("Errors");
  add_error_figures(page, run, errors);
  add_error_table(page, errors);

  const View view(run.mesh());
  page.section("The reference and the generators");
  if (view.shows_fields()) {
    page.figure("moments",
                arranged(view.panels({{{{"mean", run.field("reference/mean")}}},
                                      {{{"standard deviation", run.field("reference/std")}},
                                       Colours::magnitudes}}),
                         2),
                "The reference's mean and standard deviation." + view.remark());
    add_study_samples(page, run, view);
  }
  add_study_histograms(page, run);
}

}  // namespace ensgen::report
