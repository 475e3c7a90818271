#include "experiment/readiness.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "experiment/forecast.hpp"
#include "experiment/gpus.hpp"

namespace ensgen::experiment {
namespace {

void need(bool holds, const std::string& subject, std::string_view what) {
  if (!holds) throw InputError(std::format("{} needs {}", subject, what));
}

constexpr std::string_view an_equation = "the equation, which only the kind \"diffusion\" shows";

void check_generator(const Case& spec, const std::string& name) {
  const ProblemCase& problem = spec.problem;
  const std::string subject = std::format("the generator `{}`", name);
  if (name == "minimal-residual") need(problem.has_equation(), subject, an_equation);
  if (spec.conditional_generators.contains(name))
    need(problem.inputs.size() > 0, subject, "parameters");
  const neural::Options* const network = spec.network(name);
  if (network == nullptr) return;
  constexpr std::string_view a_grid =
      "outputs on a regular grid, as the built-in meshes have. Its samples must lie on the "
      "problem's own nodes, and a round trip through a grid would blur them";
  if (network->kind == neural::Kind::conv_vae) need(problem.side > 0, subject, a_grid);
  if (network->uses_transport()) {
    need(problem.side > 0, std::format("`generator.{}.loss`", name), a_grid);
  }
  if (network->residual_weight > 0) {
    need(problem.has_equation(), std::format("`generator.{}.residual_weight`", name), an_equation);
  }
}

void check_rows(const Case& spec, const char* key, std::size_t wanted) {
  if (spec.problem.rows == 0 || wanted <= spec.problem.rows) return;
  throw InputError(std::format("`{}` asks for {} samples, but the snapshots have {}", key, wanted,
                               spec.problem.rows));
}

void check_estimate(const Case& spec) {
  const sampling::Inputs& inputs = spec.problem.inputs;
  check_generator(spec, spec.estimate.generator);
  check_rows(spec, "estimate.solves", spec.estimate.solves);
  if (spec.problem.rows == 0) return;
  need(inputs.size() > 0, "an estimate from snapshots",
       "each `[[parameter]]`, with its distribution");
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    need(!inputs.laws()[j].samples, "an estimate from snapshots",
         std::format("the `distribution` of the parameter `{}`", inputs.names()[j]));
  }
}

void check_study(const Case& spec) {
  for (const std::string& name : spec.study.generators) check_generator(spec, name);
  for (const std::string& name : spec.study.estimators) check_generator(spec, name);
  check_rows(spec, "study.sizes", spec.study.sizes.back());
  check_rows(spec, "study.reference", spec.study.reference);
  need(spec.problem.rows == 0 || spec.study.baselines.size() == 1,
       "a design among `study.generators`", "a solver, which snapshots lack");
}

void check_quantities(const char* table, const std::vector<QuantityCase>& quantities,
                      const Problem& problem) {
  for (const QuantityCase& quantity : quantities) {
    try {
      problem.quantity(quantity.spec);
    } catch (const InputError& error) {
      throw InputError(std::format("`{}.quantities.{}`: {}", table, quantity.name, error.what()));
    }
  }
}

}  // namespace

std::string name_of(Purpose purpose) {
  return std::array{"estimate", "study", "tune"}.at(static_cast<std::size_t>(purpose));
}

std::size_t planned_solves(Purpose purpose) {
  return std::array{128, 10'000, 1000}.at(static_cast<std::size_t>(purpose));
}

std::unique_ptr<Problem> ready_problem(const Case& spec, Purpose purpose, const farm::Farm& farm) {
  check_device(spec, farm);
  if (spec.estimate.keep < 1) need(spec.problem.has_equation(), "`estimate.keep`", an_equation);
  if (purpose == Purpose::estimate) check_estimate(spec);
  if (purpose == Purpose::study) check_study(spec);
  if (purpose == Purpose::tune) {
    check_generator(spec, spec.tune.generator);
    check_rows(spec, "tune.size", spec.tune.size);
  }
  require_memory(spec, purpose);
  std::unique_ptr<Problem> problem = spec.problem.make(planned_solves(purpose));
  check_quantities("estimate", spec.estimate.quantities, *problem);
  check_quantities("study", spec.study.quantities, *problem);
  return problem;
}

}  // namespace ensgen::experiment
