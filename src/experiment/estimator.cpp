#include "experiment/estimator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <utility>

#include "experiment/folds.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {
namespace {

constexpr std::size_t fewest_solves = 32;  // with which a tolerance may be met
constexpr std::size_t fewest_generated_each = 256;

/// 32, 48, 64, 96, 128, ... If the half-width is far off, it doubles.
std::size_t more_solves(std::size_t solves, double excess) {
  return excess > 2 ? 2 * solves : solves + std::bit_floor(solves) / 2;
}

/// One number of solves, with a generator chosen and fitted.
class Round {
 public:
  Round(const SolveSet& set, std::size_t solves, const EstimateCase& wanted)
      : wanted_(&wanted),
        folds_(set, solves, wanted.generator == no_generator ? 1 : wanted.training),
        chosen_(folds_, no_generator),
        plain_halfwidth_(chosen_.halfwidth_from_solves()) {
    statistics::Moments moments(set.run.outputs());
    if (set.run.spec->problem.output_names.empty()) {
      moments.add_rows(folds_.data().solutions);
    } else {
      moments.add_rows(folds_.levelling().apply(folds_.data().solutions));
    }
    spread_ = statistics::rms(moments.standard_deviation());
    candidates_.push_back({no_generator, spread_, plain_halfwidth_});
    // Where only fluxes vary, the nodes cannot tell the generators apart, and this one is exact.
    const bool only_quantities =
        !wanted.quantities.empty() && spread_ <= 1e-10 * statistics::rms(moments.mean());
    // A generator would be averaged over the inputs that cannot be solved too.
    if (set.run.failures->left_out(set.name + '/') > 0) return;
    if (wanted.generator == automatic_generator && only_quantities &&
        set.run.spec->problem.has_equation()) {
      chosen_ = tried("minimal-residual");
    } else if (wanted.generator == automatic_generator) {
      choose();
    } else if (wanted.generator != no_generator) {
      chosen_ = tried(wanted.generator);
    }
  }

  /// Then a rare event is all that there could be, and nothing tells its size.
  bool saw_one_value() const { return spread_ == 0 && !folds_.run().spec->problem.has_equation(); }

  const FoldGenerators& generators() const { return chosen_; }

  /// Generates until the tolerance is met, the solves' error dominates, or no more are allowed.
  /// Returns whether more would have helped.
  bool generate() {
    if (chosen_.is_none()) return false;
    const double from_solves = chosen_.halfwidth_from_solves();
    const bool reachable = wanted_->tolerance && from_solves <= *wanted_->tolerance;
    const std::size_t most = most_generated_each(chosen_, reachable);
    if (wanted_->generated && !wanted_->tolerance) {
      chosen_.generate(most);
      return false;
    }
    // Without a tolerance, digits far beyond any mesh's are not worth their time.
    const double goal = wanted_->tolerance.value_or(8e-6 * spread_);
    const double negligible = from_solves / (reachable ? 4 : 2);
    for (std::size_t each = std::min(fewest_generated_each, most);;) {
      chosen_.generate(each);
      // No design gains more than 2^1.5 from a doubling, so a half-width below that is luck.
      const double from_generated = chosen_.halfwidth_from_generated();
      const double halfwidth = std::max(chosen_.halfwidth(), from_generated / std::sqrt(8));
      const double excess = std::min(halfwidth / goal, from_generated / negligible);
      if (excess <= 1 || std::isnan(excess)) return false;
      if (each == most) return true;
      each = std::min(most, (excess > 8 ? 4 : 2) * each);
    }
  }

  Estimate finish(Estimate::Limit limit) const {
    Estimate estimate{
        .generator = chosen_.generator(),
        .candidates = candidates_,
        .solves = folds_.solves(),
        .generated = chosen_.generated_each() * folds_.count(),
        .halfwidth = chosen_.halfwidth(),
        .limit = limit,
        .ensemble = algebra::leading_columns(
            chosen_.samples(std::min(chosen_.generated_each(), wanted_->ensemble / folds_.count())),
            folds_.frame().rank()),
        .examples = wanted_->examples ? examples() : Record(),
        .sensitivity = wanted_->sensitivity ? sensitivity() : Sensitivity(),
        .statistics = compute_statistics(chosen_, *wanted_)};
    if (!chosen_.is_none()) {
      estimate.saved = chosen_.fit(0);
      estimate.saved.emplace("generator", chosen_.generator());
      estimate.saved.emplace("frame", folds_.frame().vectors);
    }
    if (saw_one_value()) {
      estimate.withhold_intervals(std::format(
          "All {} solves gave the same values, so there are no intervals: an event with a "
          "probability of {:.2g} could have been missed.",
          estimate.solves, 3 / static_cast<double>(estimate.solves)));
    }
    return estimate;
  }

 private:
  /// Where plain sampling won, the generator that came closest still says which inputs matter.
  Sensitivity sensitivity() const {
    if (!chosen_.is_none()) return compute_sensitivity(chosen_);
    if (candidates_.size() < 2) return {};
    const auto tried = std::span(candidates_).subspan(1);
    return compute_sensitivity(
        {folds_, std::ranges::min(tried, {}, &Candidate::held_out_error).generator});
  }

  Record examples() const {
    constexpr std::size_t solutions = 3;
    constexpr std::size_t values_each = 256;
    const algebra::Subspace& frame = folds_.frame();
    const auto fields_of = [&](const Matrix<double>& samples) {
      return frame.lift(algebra::leading_columns(samples, frame.rank()));
    };
    const auto first_of = [](const Matrix<double>& all) {
      return copy_of(algebra::rows_of(all, 0, solutions));
    };
    Record found{{"samples/solved", first_of(folds_.data().solutions)}};
    if (!chosen_.is_none())
      found.emplace("samples/generated", fields_of(first_of(chosen_.predictions())));

    const std::size_t scalars = histogram_names(*folds_.run().spec).size();
    if (scalars == 0) return found;
    const Matrix<double> samples = chosen_.samples(std::min(chosen_.generated_each(), values_each));
    if (wanted_->quantities.empty()) {
      found.emplace("histograms/solved",
                    algebra::leading_columns(folds_.data().solutions, scalars));
      found.emplace(
          "histograms/generated",
          algebra::Subspace{algebra::leading_columns(frame.vectors, scalars)}.lift(samples));
    } else {
      found.emplace("histograms/solved", folds_.quantities());
      found.emplace(
          "histograms/generated",
          copy_of(transposed(rows_of(algebra::transposed(samples), frame.rank(), scalars))));
    }
    return found;
  }

  /// Unless the case says otherwise, generating may take a few seconds or as long as the solves
  /// did, whichever is more. To meet a tolerance it may take a hundred times that.
  std::size_t most_generated_each(const FoldGenerators& generators, bool for_tolerance) const {
    if (wanted_->generated) return (*wanted_->generated + folds_.count() - 1) / folds_.count();
    const double solving =
        static_cast<double>(folds_.solves()) * folds_.run().problem->solve_seconds();
    const double seconds = std::max(6.0, solving) * (for_tolerance ? 100 : 1);
    const double each = seconds / generators.sample_seconds() / static_cast<double>(folds_.count());
    return std::max(fewest_generated_each, std::bit_floor(static_cast<std::size_t>(each)));
  }

  FoldGenerators tried(const std::string& name) {
    FoldGenerators generators(folds_, name);
    // Generated points are taken to be no better than the solves' own, for their number.
    const std::size_t generated = most_generated_each(generators, false) * folds_.count();
    const double from_generated =
        plain_halfwidth_ *
        std::sqrt(static_cast<double>(folds_.solves()) / static_cast<double>(generated));
    candidates_.push_back({name, generators.held_out_error(),
                           std::hypot(generators.halfwidth_from_solves(), from_generated)});
    return generators;
  }

  /// Tries the likeliest first, and stops at one that leaves little to gain.
  void choose() {
    // A user's solves are taken to be dear, so more fitting is worth its time.
    const ProblemCase& problem = folds_.run().spec->problem;
    const double good_enough = problem.has_equation() ? 0.05 : 1e-3;
    double best = plain_halfwidth_;
    for (const char* name :
         {problem.has_equation() ? "minimal-residual" : "polynomial-chaos", "gaussian-process"}) {
      if (best == 0 || problem.inputs.size() == 0) return;
      FoldGenerators generators = tried(name);
      if (candidates_.back().expected_halfwidth >= best) continue;
      best = candidates_.back().expected_halfwidth;
      chosen_ = std::move(generators);
      if (candidates_.back().held_out_error < good_enough * spread_) return;
    }
  }

  const EstimateCase* wanted_;
  Folds folds_;
  FoldGenerators chosen_;
  double plain_halfwidth_;
  double spread_ = 0;
  std::vector<Candidate> candidates_;
};

}  // namespace

void Estimate::withhold_intervals(std::string why) {
  withheld = std::move(why);
  halfwidth = NAN;
  const auto clear = [](std::span<double> row) {
    row[1] = row[3] = NAN;
    for (std::size_t j = Statistics::moment_columns; j < row.size(); j += 3)
      row[j + 1] = row[j + 2] = NAN;
  };
  for (std::size_t i = 0; i < statistics.nodes.rows(); ++i) clear(statistics.nodes.row(i));
  std::ranges::for_each(statistics.quantities, clear);
  for (const std::size_t end : {1, 2, 4, 5})
    std::ranges::fill(sensitivity.indices[end].values(), NAN);
}

std::vector<std::string> histogram_names(const Case& spec) {
  constexpr std::size_t most_outputs = 16;
  std::vector<std::string> names;
  std::ranges::transform(spec.estimate.quantities, back_inserter(names), &QuantityCase::name);
  if (!names.empty()) return names;
  names = spec.problem.output_names.all();
  names.resize(std::min(names.size(), most_outputs));
  return names;
}

SolveSet estimator_solves(const Run& run, const std::string& name, Seed seed,
                          std::size_t first_id) {
  const sampling::Design design = run.spec->estimate.design;
  return {.run = run,
          .name = std::format("{}/{}", name, name_of(design)),
          .design = design,
          .seed = seed,
          .in_folds = true,
          .first_id = first_id};
}

Estimate run_estimator(const SolveSet& set, const EstimateCase& wanted) {
  using enum Estimate::Limit;
  if (!wanted.tolerance) {
    Round round(set, wanted.solves, wanted);
    round.generate();
    return round.finish(nothing);
  }
  const double tolerance = *wanted.tolerance;
  for (std::size_t count = std::min(fewest_solves, wanted.solves);;) {
    Round round(set, count, wanted);
    if (round.saw_one_value() && count == wanted.solves) return round.finish(solves);
    const double excess =
        round.saw_one_value() ? INFINITY : round.generators().halfwidth_from_solves() / tolerance;
    if (excess <= 1 || count == wanted.solves) {
      const bool starved = round.generate();
      if (round.generators().halfwidth() <= tolerance) return round.finish(nothing);
      if (starved && excess <= 0.5) return round.finish(generated);
      if (count == wanted.solves) return round.finish(solves);
    }
    count = std::min(more_solves(count, excess), wanted.solves);
  }
}

}  // namespace ensgen::experiment
