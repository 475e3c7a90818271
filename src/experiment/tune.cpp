#include <algorithm>
#include <cmath>
#include <format>
#include <iostream>
#include <numeric>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/commands.hpp"
#include "experiment/run_output.hpp"
#include "experiment/runner.hpp"
#include "experiment/trial_tasks.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {
namespace {

/// The first is the case's own settings.
struct Trials {
  Matrix<double> values;
  std::vector<double> losses;
  std::vector<std::vector<double>> terms;  // whose mean is the loss

  /// Among many trials, some fit the held-out solves better by chance.
  bool beats_the_first(std::size_t trial) const {
    constexpr double standard_errors = 3;
    if (!std::isfinite(losses[trial]) || !std::isfinite(losses[0]))
      return std::isfinite(losses[trial]);
    statistics::Moments gains(1);
    for (std::size_t i = 0; i < terms[0].size(); ++i)
      gains.add(std::array{terms[0][i] - terms[trial][i]});
    const double error =
        gains.standard_deviation()[0] / std::sqrt(static_cast<double>(gains.count()));
    return gains.mean()[0] > standard_errors * error;
  }

  std::size_t best(bool by_distance) const {
    std::size_t found = 0;
    for (std::size_t trial = 1; trial < losses.size(); ++trial) {
      const bool lower = losses[trial] < losses[found] || !std::isfinite(losses[found]);
      if (lower && (by_distance ? beats_the_first(trial) : std::isfinite(losses[trial])))
        found = trial;
    }
    return found;
  }
};

/// Runs those that have no loss yet. Every trial has the same seeds, so that chance favours none.
void complete(const Run& run, Trials& trials) {
  const std::size_t known = trials.losses.size();
  const Matrix<double> points =
      rows_where(trials.values, [&](std::size_t i) { return i >= known; });
  const Case& spec = *run.spec;
  const TuneCase& tune = spec.tune;
  const auto key = [&](std::size_t task) {
    const Seed settings = Seed(spec.hash("generator." + tune.generator + '.'))
                              .child(listed(tune.overrides(points.row(task / tune.folds))));
    return std::format("trial/{}/{:016x}/{}/{}/{}of{}", tune.generator, settings.bits(), tune.size,
                       tune.by_validation_loss ? "validation" : "distance", task % tune.folds,
                       tune.folds);
  };
  const auto request = [&](std::size_t task) {
    return trial_request(points.row(task / tune.folds), task % tune.folds,
                         spec.seed.child("trial").child(task % tune.folds));
  };
  run.plan->add({.stage = training_stage,
                 .count = points.rows() * tune.folds,
                 .seconds = 1,
                 .key = key,
                 .request = request,
                 .on_gpu = spec.trains_on_gpu(tune.generator)});
  run.plan->run();

  for (std::size_t i = 0; i < points.rows(); ++i) {
    std::vector<double>& terms = trials.terms.emplace_back();
    for (std::size_t fold = 0; fold < tune.folds; ++fold) {
      const Record answer = run.journal->read(key(i * tune.folds + fold));
      std::ranges::copy(field<std::vector<double>>(answer, "terms"), std::back_inserter(terms));
    }
    trials.losses.push_back(std::reduce(terms.begin(), terms.end()) /
                            static_cast<double>(terms.size()));
  }
}

Trials search(const Run& run) {
  const TuneCase& tune = run.spec->tune;
  tuning::Search search(tune.method, tune.ranges, tune.trials, run.spec->seed.child("search"));
  // Only the Bayesian search needs earlier answers.
  const std::size_t together =
      tune.method == tuning::Method::bayesian ? tune.parallel : tune.trials;
  Trials trials{{1, tune.start.size(), tune.start}};
  for (Matrix<double> asked; (asked = search.ask(together)).rows() > 0;) {
    trials.values.append_rows(asked);
    const std::size_t known = trials.losses.size();
    complete(run, trials);
    for (std::size_t i = std::max<std::size_t>(known, 1); i < trials.losses.size(); ++i) {
      // Losses span orders of magnitude, and their logarithm is the smoother function.
      search.tell(trials.values.row(i), std::log(std::max(trials.losses[i], 1e-12)));
    }
  }
  return trials;
}

store::Table table_of(const TuneCase& tune, const Trials& trials) {
  std::vector<std::int64_t> numbers(trials.losses.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  store::Table table{{"trial", numbers}, {"loss", trials.losses}};
  for (std::size_t j = 0; j < tune.keys.size(); ++j) {
    const std::string name =
        tune.keys[j] == "hidden" ? std::format("hidden{}", j + 1) : tune.keys[j];
    table.push_back({name, trials.values.column(j)});
  }
  return table;
}

}  // namespace

void tune(const Invocation& invocation, farm::Farm& farm) {
  Runner runner(invocation, farm, Purpose::tune);
  const Case& spec = runner.spec();
  const RunFolder& folder = runner.folder();

  const Run run = runner.run();
  Plan& plan = *run.plan;
  const SolveSet set{run, "tune", sampling::Design::random, spec.seed.child("tune")};
  plan.add(set.step(spec.tune.size));
  plan.run();
  const Dataset data = set.dataset(spec.tune.size);
  plan.share({{"parameters", data.parameters}, {"solutions", data.solutions}});
  const Trials trials = search(run);

  const std::size_t best = trials.best(!spec.tune.by_validation_loss);
  if (!std::isfinite(trials.losses[best])) throw std::runtime_error("every trial diverged");
  const std::vector<std::string> chosen = spec.tune.overrides(trials.values.row(best));
  std::vector<std::string> overrides = chosen;
  overrides.push_back(std::format("study.generators=['{}']", spec.tune.generator));
  const std::string tuned = spec.with(overrides).resolved;

  const store::Table table = table_of(spec.tune, trials);
  runner.write_results([&](store::Hdf5Writer& file) {
    file.write("trials", table);
    file.write("trials", Record{{"tuned_case", tuned}});
    write_solves(file, "datasets/1", set, spec.tune.size);
  });
  store::write_csv(folder.trials(), run.failures->marked(table));
  store::publish_text(folder.tuned(), [&](std::ostream& out) { out << tuned; });

  const std::size_t count = trials.losses.size() - 1;
  std::cout << (best == 0 ? std::format("None of {} trials is clearly better than the case as it "
                                        "is, with its loss of {:.4g}.\n",
                                        count, trials.losses[0])
                          : std::format("Trial {} of {} lowers the loss from {:.4g} to {:.4g}.\n",
                                        best, count, trials.losses[0], trials.losses[best]));
  for (const std::string& setting : chosen) std::cout << "  " << setting << '\n';
  runner.conclude({{"trials", count},
                   {"best_trial", best},
                   {"best_loss", trials.losses[best]},
                   {"untuned_loss", trials.losses.front()},
                   {"settings", chosen}},
                  "trials.csv, tuned.toml for `ensgen study`");
}

}  // namespace ensgen::experiment
