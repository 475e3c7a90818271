// How the models were trained and tuned, and how well they satisfy the PDE.

#include "core/format.hpp"
#include "report/chart.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"
#include "results/layout.hpp"

namespace ensgen::report {
namespace {

std::vector<double> series_in(const Run& run, const std::string& dataset) {
  return mapped(run.file().grid(dataset).values());
}

/// A chart for each component of the loss, the total first.
std::vector<Chart> loss_charts(const Run& run, const std::string& history) {
  std::vector<Chart> charts;
  for (const std::string& dataset : run.file().datasets(history)) {
    const std::string component = last_part(dataset);
    const std::string set = last_part(dataset.substr(0, dataset.rfind('/')));
    const bool by_epoch = set != "history";
    auto chart = std::ranges::find(charts, component, &Chart::title);
    if (chart == charts.end()) {
      chart = charts.insert(
          component == "total" ? charts.begin() : charts.end(),
          {component, {by_epoch ? "epoch" : "step", Spacing::whole}, {"loss", Spacing::as_fits}});
    }
    const std::vector<double> losses = series_in(run, dataset);
    chart->series.push_back({by_epoch ? set : "", Mark::line, set == "validation" ? 2U : 1U,
                             counting<double>(losses.size(), 1), losses});
  }
  return charts;
}

/// Columns of a table in residuals.h5, by generator.
class Residuals {
 public:
  Residuals(const store::Hdf5Reader& file, std::string group)
      : file_(&file), group_(std::move(group)), generators_(file.texts(group_ + "/generator")) {}

  const std::vector<std::string>& generators() const { return generators_; }

  std::vector<double> column(const std::string& name) const {
    return numbers(*file_, group_ + "/" + name, generators_.size());
  }

  std::vector<double> column(const std::string& name, const std::string& generator) const {
    const std::vector<double> all = column(name);
    std::vector<double> own;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (generators_[i] == generator) own.push_back(all[i]);
    }
    return own;
  }

 private:
  const store::Hdf5Reader* file_;
  std::string group_;
  std::vector<std::string> generators_;
};

void add_reconstructions(Page& page, const Run& run, const Residuals& samples) {
  constexpr std::size_t most_points = 1000;
  const Axis error{"reconstruction error", Spacing::logarithmic};
  std::vector<Chart> charts{{"residual", error, {.spacing = Spacing::logarithmic}},
                            {"sensitivity", error, {.spacing = Spacing::logarithmic}}};
  Table table{{"Generator", "RMS error", "RMS residual", "By the second variation"}};
  for (const std::string& generator : distinct(samples.generators())) {
    const auto column = [&](const std::string& name) { return samples.column(name, generator); };
    for (Chart& chart : charts) {
      Series points{generator, Mark::points, pen_of(run, generator), column("error"),
                    column(chart.title)};
      points.x.resize(std::min(points.x.size(), most_points));
      points.y.resize(points.x.size());
      chart.series.push_back(std::move(points));
    }
    table.rows.push_back({generator, rounded(rms(column("error"))),
                          rounded(rms(column("residual"))), rounded(rms(column("predicted")))});
  }
  if (table.rows.empty()) return;
  page.figure("residuals", drawn(charts),
              formatted("The PDE residual of each training solution's reconstruction, and how "
                        "strongly errors raise it there; at most {} solutions a generator.",
                        most_points));
  page.table(table);
}

void add_latent_steps(Page& page, const Residuals& latent, const std::vector<std::string>& points) {
  std::vector<Chart> charts;
  for (const std::string& generator : distinct(latent.generators())) {
    const std::vector<double> steps = latent.column("step", generator);
    if (Range().include(steps).empty()) continue;
    const auto series = [&](const std::string& label, const std::string& name, Mark mark,
                            std::size_t pen) {
      return Series{label, mark, pen, steps, latent.column(name, generator)};
    };
    charts.push_back({generator,
                      {"step in the latent space"},
                      {"RMS residual", Spacing::as_fits},
                      {series("at the code's parameters", "residual", Mark::marked_line, 1),
                       series("predicted", "predicted", Mark::dashed_line, 0),
                       series("least over the parameters", "least", Mark::marked_line, 2)}});
  }
  page.figure("latent-residuals", drawn(charts),
              "The residual after a random step from a training solution's code, and what the "
              "linearised decoder predicts.");

  const std::vector<double> residual = latent.column("residual");
  const std::vector<double> least = latent.column("least");
  Table table{{"Generator", "Samples", "RMS residual", "Least over the parameters"}, 2};
  for (std::size_t i = 0; i < std::min(points.size(), least.size()); ++i) {
    if (points[i] == "codes") continue;
    table.rows.push_back(
        {latent.generators()[i], points[i], rounded(residual[i]), rounded(least[i])});
  }
  page.table(table);
}

}  // namespace

void add_losses(Page& page, const Run& run) {
  page.section("Training");
  for (const std::string& generator : run.file().members("models")) {
    const std::string model = run.largest_model(generator);
    page.figure("loss-" + generator, drawn(loss_charts(run, model + "/history")),
                formatted("The loss of {}, for the first of its largest models.", generator));
  }
}

void add_residuals(Page& page, const Run& run) {
  const std::filesystem::path path = run.folder() / results::file::residuals;
  if (!std::filesystem::exists(path)) return;
  const store::Hdf5Reader file(path);
  page.section("Residuals");
  add_reconstructions(page, run, {file, "samples"});
  add_latent_steps(page, {file, "latent"}, file.texts("latent/points"));
}

std::string tuning_answer(const Run& run, const std::string& solves) {
  const std::string trials = counted(run.number("/trials"), "trial");
  const std::string untuned = rounded(run.number("/untuned_loss"));
  const double best = run.number("/best_trial");
  if (best == 0) {
    return formatted(
        "Of {} on {}, none is clearly better than the case as it is, with its loss of {}.", trials,
        solves, untuned);
  }
  return formatted("Of {} on {}, trial {} lowers the loss from {} to {}.", trials, solves,
                   grouped(best), untuned, rounded(run.number("/best_loss")));
}

void add_tuning(Page& page, const Run& run) {
  std::string settings;
  for (const std::string& setting : run.entries("/settings")) settings += run.text(setting) + '\n';
  page.paragraph("These settings are in tuned.toml, a case for ensgen study:");
  page.listing(settings);

  const std::vector<double> losses = series_in(run, "trials/loss");
  const auto chosen = static_cast<std::size_t>(std::max(0.0, run.number("/best_trial")));
  if (chosen >= losses.size()) throw InputError("summary.json's best_trial is not in results.h5");
  const auto against = [&](Axis axis, const std::vector<double>& values) {
    return Chart{"",
                 std::move(axis),
                 {"loss", Spacing::as_fits},
                 {{"trials", Mark::points, grey_pen, values, losses},
                  {"the case as it is", Mark::points, 1, {values[0]}, {losses[0]}},
                  {"chosen", Mark::points, 2, {values[chosen]}, {losses[chosen]}}}};
  };

  const std::vector<double> order = counting<double>(losses.size(), 0);
  Series lowest{"lowest so far", Mark::line, 6, {0}, {losses[0]}};
  for (std::size_t trial = 1; trial < losses.size(); ++trial) {
    lowest.x.insert(lowest.x.end(), 2, order[trial]);
    lowest.y.insert(lowest.y.end(), {lowest.y.back(), std::fmin(lowest.y.back(), losses[trial])});
  }
  Chart history = against({"trial", Spacing::whole}, order);
  history.series.insert(history.series.begin(), lowest);
  page.section("The search");
  page.figure("tuning", drawn(std::vector{history}),
              "The loss of each trial. One is chosen only if its gain is more than chance.");

  std::vector<Chart> charts;
  for (const std::string& name : run.file().members("trials")) {
    if (name == "trial" || name == "loss") continue;
    charts.push_back(
        against({name, Spacing::as_fits}, numbers(run.file(), "trials/" + name, losses.size())));
  }
  page.figure("settings", drawn(charts),
              "The loss against each setting, while the others vary too.");
}

}  // namespace ensgen::report
