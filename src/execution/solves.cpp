#include "execution/solves.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "core/format.hpp"
#include "core/text.hpp"
#include "sampling/design_sampler.hpp"

namespace ensgen::execution {
namespace {

std::string described(const Setup& setup, std::span<const double> parameters) {
  constexpr std::size_t most_shown = 16;
  const std::vector<std::string>& names = setup.inputs.names();
  auto values = mapped(counting(std::min(names.size(), most_shown)), [&](std::size_t i) {
    return formatted("{} = {:.6g}", names[i], parameters[i]);
  });
  if (names.size() > most_shown) values.emplace_back("...");
  return listed(values);
}

}  // namespace

std::string Solve::key() const {
  Seed high = Seed(0).child(replicate);
  Seed low = Seed(1).child(replicate);
  for (const double value : parameters) {
    high = high.child(std::bit_cast<std::uint64_t>(value));
    low = low.child(std::bit_cast<std::uint64_t>(value));
  }
  return formatted("{}{:016x}{:016x}", prefix(model), high.bits(), low.bits());
}

/// Drawing afresh until one succeeds gives exactly the law of the inputs that can be solved.
Solved Solve::run(Context& context, const Tick& tick) const {
  constexpr std::size_t most_draws = 100;
  const Setup& setup = context.setup;
  Solved answer{id, parameters};
  for (std::size_t draw = 0; draw < most_draws; ++draw) {
    try {
      answer.solution = solve_at(setup, answer.parameters, {id, context.rank, tick});
      break;
    } catch (const SolveFailure& failure) {
      if (setup.on_failure == OnFailure::raise) throw;
      answer.failures.push_back(
          {formatted("{}, at {}", failure.what(), described(setup, answer.parameters)),
           {failure.files().begin(), failure.files().end()}});
    }
    if (!replacements) break;
    const sampling::Stretch next{sampling::Design::random, *replacements, draw, 1};
    std::ranges::copy(next.draw(setup.inputs).values(), answer.parameters.begin());
  }
  return answer;
}

std::vector<double> solve_at(const Setup& setup, std::span<const double> parameters,
                             const Evaluation& evaluation) try {
  return setup.model->solve(parameters, evaluation);
} catch (const InputError&) {
  throw;
} catch (const SolveFailure&) {
  throw;
} catch (const std::exception& error) {
  throw std::runtime_error(formatted("at {}: {}", described(setup, parameters), message_of(error)));
}

Answers<Solved> add_solves(Executor& executor, std::size_t count,
                           const std::function<Solve(std::size_t)>& make,
                           const std::function<std::string(std::size_t)>& label,
                           const char* stage) {
  Step step{.stage = stage, .count = count, .seconds = executor.setup().model->solve_seconds()};
  if (executor.inspect_solve) {
    step.inspect = [&executor, label](std::size_t task, Record answer) {
      return executor.inspect_solve(label(task), from_record<Solved>(std::move(answer)));
    };
  }
  return executor.add(std::move(step), make);
}

std::string failure_name(std::string label, std::size_t earlier) {
  std::ranges::replace(label, '/', '-');
  return earlier == 0 ? label : formatted("{}.{}", label, earlier + 1);
}

SolveSet::SolveSet(Executor& executor, std::string name, Seed seed,
                   std::shared_ptr<const Sampler> sampler, std::size_t first_id)
    : executor_(&executor),
      name_(std::move(name)),
      seed_(seed),
      sampler_(std::move(sampler)),
      first_id_(first_id),
      points_(std::make_shared<Matrix<double>>(0, executor.setup().inputs.size())) {}

SolveSet::SolveSet(Executor& executor, std::string name, Seed seed, sampling::Design design,
                   std::size_t replicates, std::size_t first_id)
    : SolveSet(executor, std::move(name), seed,
               std::make_shared<sampling::DesignSampler>(executor.setup().inputs, design, seed,
                                                         replicates),
               first_id) {}

StepId SolveSet::plan(std::size_t count, const char* stage) const {
  if (executor_->setup().snapshots) count = 0;
  draw(count);
  return add_solves(*executor_, count, std::bind_front(&SolveSet::task, *this),
                    std::bind_front(&SolveSet::label, *this), stage)
      .step();
}

void SolveSet::draw(std::size_t count) const {
  const std::size_t drawn = points_->rows();
  if (count <= drawn) return;
  const WeightedPoints more = sampler_->draw(drawn, count - drawn, [&] { return rows(0, drawn); });
  if (std::ranges::any_of(more.weights, [](double weight) { return weight != 1; }))
    throw std::invalid_argument("a set of solves needs points of equal weight");
  points_->append_rows(more.parameters);
}

Solve SolveSet::task(std::size_t row) const {
  const Setup& setup = executor_->setup();
  const std::span<const double> point = points_->row(row);
  Solve solve{.model = setup.model_name,
              .parameters = {point.begin(), point.end()},
              .replicate = setup.inputs.may_recur(point) ? first_id_ + row : 0,
              .id = first_id_ + row};
  if (setup.on_failure == OnFailure::replace)
    solve.replacements = seed_.child("instead").child(row).bits();
  return solve;
}

std::string SolveSet::label(std::size_t row) const { return formatted("{}/{}", name_, row); }

Solves SolveSet::rows(std::size_t first, std::size_t count) const {
  const Setup& setup = executor_->setup();
  Solves data{{count, setup.inputs.size()}, {count, setup.model->outputs()}};
  for (std::size_t i = 0; i < count; ++i) {
    if (const auto& table = setup.snapshots) {
      const std::size_t row = sampling::permuted(first + i, table->solutions.rows(), seed_);
      data.parameters.set_row(i, table->parameters.row(row));
      data.solutions.set_row(i, table->solutions.row(row));
      continue;
    }
    const auto solved = executor_->read<Solved>(task(first + i).key());
    if (solved.solution.empty()) throw SolveFailure(solved.failures.at(0).message);
    if (!solved.failures.empty() && setup.on_failure != OnFailure::replace) {
      throw InputError(
          "the run holds solves that stand in for failed ones; set `problem.on_failure` to "
          "\"leave-out\", or choose another --out");
    }
    data.parameters.set_row(i, solved.parameters);
    data.solutions.set_row(i, solved.solution);
  }
  return data;
}

LeftOut SolveSet::left_out(std::size_t count) const {
  LeftOut all;
  if (executor_->setup().on_failure != OnFailure::replace) return all;
  for (std::size_t row = 0; row < count; ++row) {
    const auto solved = executor_->read<Solved>(task(row).key());
    for (std::size_t k = 0; const FailedSolve& failure : solved.failures)
      all[failure_name(label(row), k++)] = failure.message;
  }
  return all;
}

}  // namespace ensgen::execution
