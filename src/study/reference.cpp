#include "study/reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/format.hpp"

namespace ensgen::study {
namespace {

using statistics::Moments;

constexpr std::size_t most_sets = 8;

Reference combined(const std::vector<Moments>& sets, Matrix<double> quantities) {
  const std::size_t outputs = sets.front().mean().size();
  Moments all(outputs);
  Moments means(outputs);
  Moments deviations(outputs);
  for (const Moments& set : sets) {
    all.merge(set);
    means.add(set.mean());
    deviations.add(set.standard_deviation());
  }
  const double root = std::sqrt(to_real(sets.size()));
  return {.mean = all.mean(),
          .deviation = all.standard_deviation(),
          .quantities = std::move(quantities),
          .mean_error = statistics::rms(means.standard_deviation()) / root,
          .std_error = statistics::rms(deviations.standard_deviation()) / root};
}

std::function<Reference()> plan_each_solve(const Options& options, execution::Executor& executor) {
  const execution::SolveSet set(executor, "reference/" + name_of(options.reference_design),
                                executor.setup().seed.child("reference"), options.reference_design,
                                most_sets);
  set.plan(options.reference, execution::reference_stage);
  return [set, &options, model = executor.setup().model] {
    const std::size_t count = options.reference;
    std::vector sets(std::min(most_sets, count), Moments(model->outputs()));
    for (std::size_t row = 0; row < count; ++row)
      sets[row % most_sets].add(set.rows(row, 1).solutions.values());
    const Probes probes(*model, specs_of(options.quantities));
    Reference reference = combined(
        sets,
        tally_of(set, probes.size() > 0 ? std::min(count, most_samples) : 0, probes).quantities);
    reference.left_out = set.left_out(count);
    return reference;
  };
}

/// The cut depends on the options alone, so sums are taken in one order on any number of ranks.
/// A chunk is long enough that its moments are small beside its solutions, and for small meshes
/// short enough that a kill loses little.
std::function<Reference()> plan_chunks(const Options& options, execution::Executor& executor) {
  const execution::Setup& setup = executor.setup();
  const std::size_t outputs = setup.model->outputs();
  const std::size_t length =
      std::clamp<std::size_t>(std::bit_floor((8U << 20U) / outputs), 16, 256);
  const std::size_t total = options.reference;
  const std::size_t set_count = std::min(most_sets, total);
  const auto chunks = std::make_shared<std::vector<ReferenceChunk>>();
  for (std::size_t set = 0; set < set_count; ++set) {
    const std::size_t points = total / set_count + (set < total % set_count ? 1 : 0);
    const std::uint64_t seed = setup.seed.child("reference").child(set).bits();
    for (std::size_t first = 0; first < points; first += length) {
      chunks->push_back({set,
                         {options.reference_design, seed, first, std::min(length, points - first)},
                         specs_of(options.quantities)});
    }
  }
  const auto units = [chunks](std::size_t i) { return (*chunks)[i].points.count; };
  const auto tallies = executor.add({.stage = execution::reference_stage,
                                     .count = chunks->size(),
                                     .seconds = to_real(units(0)) * setup.model->solve_seconds(),
                                     .units = units},
                                    [chunks](std::size_t i) { return (*chunks)[i]; });
  return [=, &options] {
    std::vector sets(set_count, Moments(outputs));
    Matrix<double> quantities(0, options.quantities.size());
    for (std::size_t i = 0; const ReferenceChunk& chunk : *chunks) {
      const Tally tally = tallies[i++];
      sets[chunk.set].merge(tally.moments);
      if (quantities.columns() > 0 && chunk.points.first < most_samples / most_sets)
        quantities.append_rows(tally.quantities);
    }
    return combined(sets, std::move(quantities));
  };
}

}  // namespace

std::string ReferenceChunk::key() const {
  return formatted("reference/{}/{}/{}+{}{}", name_of(points.design), set, points.first,
                   points.count, quantities.empty() ? "" : '/' + execution::digest(quantities));
}

Tally ReferenceChunk::run(execution::Context& context, const Tick& tick) const {
  const execution::Setup& setup = context.setup;
  const Matrix<double> parameters = points.draw(setup.inputs);
  const Probes probes(*setup.model, quantities);
  Record resumed = tick.resumed("moments");
  Tally tally = resumed.empty() ? Tally::empty(setup.model->outputs(), probes)
                                : execution::from_record<Tally>(std::move(resumed));
  const Tick::Snapshot state = [&] { return execution::to_record(tally); };
  for (std::size_t i = tally.moments.count(); i < points.count; ++i) {
    tick(to_real(i) / to_real(points.count), "moments", state);
    tally.add(as_row(solve_at(setup, parameters.row(i))), probes);
  }
  return tally;
}

std::function<Reference()> plan_reference(const Options& options, execution::Executor& executor) {
  return executor.setup().model->is_costly() ? plan_each_solve(options, executor)
                                             : plan_chunks(options, executor);
}

}  // namespace ensgen::study
