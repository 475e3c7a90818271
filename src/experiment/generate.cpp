#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <iostream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/commands.hpp"
#include "experiment/failures.hpp"
#include "experiment/finished_run.hpp"
#include "experiment/memory.hpp"
#include "experiment/saved_model.hpp"
#include "experiment/tasks.hpp"
#include "store/ensemble_file.hpp"
#include "store/overwriting.hpp"

namespace ensgen::experiment {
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
  store::require_not_a_result(invocation.out);
  const FinishedRun run(invocation);
  store::require_not_an_input(invocation.out, run.spec().input_files);
  const std::vector<ModelId> models = run.models();
  if (models.size() > 1) {
    throw InputError(std::format("{} holds {}; choose one with --generator",
                                 invocation.subject.string(),
                                 listed(run.file().members("models"))));
  }
  const ModelId& model = models.front();
  const Case& spec = run.spec();
  const std::unique_ptr<Problem> problem = spec.problem.make(0);
  const std::size_t outputs = problem->coordinates().rows();
  require_memory(output.memory(invocation.count, outputs), "an output in CSV, unlike one in HDF5,");
  SavedModel saved(spec, *problem, model.generator, run.file().read(model.group()));

  const Seed seed = spec.seed.child("generate");
  const std::size_t inputs = saved.latent() == nullptr ? spec.problem.inputs.size() : 0;
  const auto parameters = [&](std::size_t first, std::size_t count) {
    return Points{spec.estimate.generated_design, seed, first, count}.draw(spec);
  };
  const auto draw = [&](std::size_t first, std::size_t count) {
    return saved.sample(first, count, seed).solutions;
  };
  const std::size_t left_out =
      run.file().has("failures") ? run.file().texts("failures/solve").size() : 0;
  if (left_out > 0) std::cout << left_out_warning(left_out) << '\n';
  if (run.file().has("notes")) print_notes(std::cout, run.file().texts("notes"));
  output.write(places_of(spec, *problem), in_blocks(invocation.count, outputs, draw),
               in_blocks(invocation.count, inputs, parameters), spec.problem.inputs.names(),
               {{"case", spec.resolved},
                {"model", model.group()},
                {"solves_left_out", narrow<std::int64_t>(left_out)}});
  std::cout << std::format("Wrote {} samples of {} nodes from {} (size {}, dataset {}) to {}\n",
                           invocation.count, outputs, model.generator, model.size, model.dataset,
                           invocation.out.string());
}

}  // namespace ensgen::experiment
