#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>

#include "commands/commands.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "results/finished_run.hpp"
#include "results/layout.hpp"
#include "results/writer.hpp"
#include "store/ensemble_file.hpp"
#include "store/overwriting.hpp"

namespace ensgen::commands {
namespace {

constexpr std::size_t block_size = 128;

/// Rows that are made a block at a time, as they are asked for in order.
store::Rows in_blocks(std::size_t count, std::size_t outputs,
                      const std::function<Matrix<double>(std::size_t, std::size_t)>& make) {
  return {
      count, outputs, [=, block = Matrix<double>()](std::size_t i) mutable {
        if (i % block_size == 0) block = make(i, std::min(block_size, count - i));
        const std::span<const double> row = block.row(i % block_size);
        if (!std::ranges::all_of(row, [](double value) { return std::isfinite(value); })) {
          throw std::runtime_error("the model diverged in training: its samples are not finite");
        }
        return std::vector(row.begin(), row.end());
      }};
}

}  // namespace

void generate(const Invocation& invocation, farm::Farm& /*farm*/) {
  const store::EnsembleFile output(invocation.out);
  results::require_not_a_result(invocation.out);
  const results::FinishedRun run(invocation.subject, invocation.overrides);
  const cases::Case& spec = run.spec();
  store::require_not_an_input(invocation.out, spec.input_files);
  const auto models = run.choose(invocation.generator, invocation.size, invocation.dataset);
  if (models.size() > 1) {
    throw input_error("{} holds {}; choose one with --generator", invocation.subject.string(),
                      listed(run.file().members("models")));
  }
  const training::GeneratorId& model = models.front();
  const execution::Setup setup = spec.setup(0);
  const std::size_t outputs = setup.model->outputs();
  require_memory(output.memory(invocation.count, outputs), "an output in CSV, unlike one in HDF5,");
  training::LoadedGenerator loaded(setup, results::read_generator(run.file(), model),
                                   spec.estimate.generated_design);

  const Seed seed = spec.seed.child("generate");
  const auto solutions = [&](std::size_t first, std::size_t count) {
    return loaded.sample(first, count, seed).solutions;
  };
  const auto parameters = [&](std::size_t first, std::size_t count) {
    return loaded.parameters(first, count, seed);
  };
  if (run.left_out() > 0) std::cout << results::left_out_warning(run.left_out()) << '\n';
  results::print_notes(std::cout, run.notes());
  output.write(results::places_of(*setup.model), in_blocks(invocation.count, outputs, solutions),
               in_blocks(invocation.count, parameters(0, 0).columns(), parameters),
               setup.inputs.names(),
               {{"case", spec.resolved},
                {"model", results::group_of(model)},
                {"solves_left_out", narrow<std::int64_t>(run.left_out())}});
  std::cout << formatted("Wrote {} samples of {} nodes from {} (size {}, dataset {}) to {}\n",
                         invocation.count, outputs, model.generator, model.size, model.dataset,
                         invocation.out.string());
}

}  // namespace ensgen::commands
