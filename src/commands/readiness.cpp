#include "commands/readiness.hpp"

#include <array>

#include "commands/forecast.hpp"
#include "commands/gpus.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"

namespace ensgen::commands {
namespace {

using cases::Case;

void need(bool holds, const std::string& subject, std::string_view what) {
  if (!holds) throw input_error("{} needs {}", subject, what);
}

constexpr std::string_view an_equation = "the equation, which only the kind \"diffusion\" shows";

void check_generator(const std::string& name, const execution::Setup& setup) {
  const GeneratorSpec& spec = setup.generators.at(name);
  const auto subject = [&](const std::string& key) {
    return key.empty() ? formatted("the generator `{}`", name)
                       : formatted("`generator.{}.{}`", name, key);
  };
  if (spec.needs_equation)
    need(setup.model->equation() != nullptr, subject(*spec.needs_equation), an_equation);
  if (spec.conditional) need(setup.inputs.size() > 0, subject(""), "parameters");
  if (spec.needs_grid) {
    need(setup.model->grid_side() > 0, subject(*spec.needs_grid),
         "outputs on a regular grid, as the built-in meshes have. Its samples must lie on the "
         "problem's own nodes, and a round trip through a grid would blur them");
  }
}

void check_snapshots(const Case& spec, Purpose purpose) {
  const auto check_rows = [&](const char* key, std::size_t wanted) {
    if (wanted <= spec.problem.rows) return;
    throw input_error("`{}` asks for {} samples, but the snapshots have {}", key, wanted,
                      spec.problem.rows);
  };
  if (purpose == Purpose::tune) check_rows("tune.size", spec.tune.size);
  if (purpose == Purpose::study) {
    check_rows("study.sizes", spec.study.sizes.back());
    check_rows("study.reference", spec.study.reference);
    need(spec.study.baselines.size() == 1, "a design among `study.generators`",
         "a solver, which snapshots lack");
  }
  if (purpose != Purpose::estimate) return;
  check_rows("estimate.solves", spec.estimate.solves);
  const sampling::Inputs& inputs = spec.problem.inputs;
  need(inputs.size() > 0, "an estimate from snapshots",
       "each `[[parameter]]`, with its distribution");
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    need(!inputs.laws()[j].samples, "an estimate from snapshots",
         formatted("the `distribution` of the parameter `{}`", inputs.names()[j]));
  }
}

void check_quantities(const char* table, const std::vector<estimate::NamedQuantity>& quantities,
                      const Model& model) {
  for (const estimate::NamedQuantity& quantity : quantities) {
    try {
      model.quantity(quantity.spec);
    } catch (const InputError& error) {
      throw input_error("`{}.quantities.{}`: {}", table, quantity.name, error.what());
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

std::vector<std::string> generators_for(const Case& spec, Purpose purpose) {
  std::vector names{purpose == Purpose::tune ? spec.tune.generator : spec.estimate.generator};
  if (purpose == Purpose::study) {
    names = spec.study.generators;
    extend(names, spec.study.estimators);
  }
  std::erase_if(names, [&](const std::string& name) { return !spec.generators.contains(name); });
  return names;
}

execution::Setup ready_setup(const Case& spec, Purpose purpose, const farm::Farm& farm) {
  check_device(spec, farm);
  const Forecast least = forecast(spec, purpose, true);
  require_memory(least.master_memory,
                 formatted("this {}, of {} solves with {} values each,", name_of(purpose),
                           least.solves, spec.problem.outputs));
  execution::Setup setup = spec.setup(planned_solves(purpose));
  if (spec.estimate.keep < 1)
    need(setup.model->equation() != nullptr, "`estimate.keep`", an_equation);
  for (const std::string& name : generators_for(spec, purpose)) check_generator(name, setup);
  if (spec.problem.rows > 0) check_snapshots(spec, purpose);
  check_quantities("estimate", spec.estimate.quantities, *setup.model);
  check_quantities("study", spec.study.quantities, *setup.model);
  return setup;
}

}  // namespace ensgen::commands
