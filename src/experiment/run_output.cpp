#include "experiment/run_output.hpp"

#include <algorithm>
#include <format>

#include <nlohmann/json.hpp>

#include "farm/world.hpp"
#include "fem/session.hpp"

namespace ensgen::experiment {

std::string ModelId::group(const std::string& top) const {
  return std::format("{}/{}/size-{}/dataset-{}", top, generator, size, dataset);
}

void write_header(store::Hdf5Writer& file, const Run& run, const std::string& petsc_options) {
  file.write("", Record{{"case", run.spec->resolved},
                        {"petsc_options", petsc_options},
                        {"coordinates", run.problem->coordinates()},
                        {"versions/ensgen", ENSGEN_VERSION},
                        {"versions/hdf5", store::hdf5_version()},
                        {"versions/libtorch", ENSGEN_TORCH_VERSION},
                        {"versions/mpi", farm::mpi_version()},
                        {"versions/petsc", fem::petsc_version()}});
  file.write("", store::Table{{"parameter_names", run.problem->parameter_names()}});
}

void write_solves(store::Hdf5Writer& file, const std::string& group, const SolveSet& set,
                  std::size_t count) {
  Matrix<double> parameters(count, set.run.spec->problem.distributions.size());
  const auto solution = [&](std::size_t row) {
    Record answer = set.answer(row);
    parameters.set_row(row, field<std::vector<double>>(answer, "parameters"));
    return take<std::vector<double>>(answer, "solution");
  };
  file.write(group + "/solutions", store::Rows{count, set.run.outputs(), solution});
  file.write(group, Record{{"parameters", parameters}});
}

void write_summary(const std::filesystem::path& path, const std::vector<Stage>& stages,
                   double seconds, const nlohmann::ordered_json& more) {
  const auto stage = [&](const std::string& name) {
    const auto found = std::ranges::find(stages, name, &Stage::name);
    return found == stages.end() ? Stage{} : *found;
  };
  const Stage solves = stage(solve_stage);
  const Stage reference = stage(reference_stage);
  const Stage trainings = stage(training_stage);

  nlohmann::ordered_json summary{
      {"solves", solves.total + reference.total},
      {"solves_reused", solves.reused + reference.reused},
      {"solves_failed", 0},  // A failed solve stops the run before it has a summary.
      {"trainings", trainings.total},
      {"trainings_reused", trainings.reused},
      {"seconds", seconds}};
  for (const Stage& each : stages) summary["rank_seconds"][each.name] = each.seconds;
  summary.update(more);
  store::publish_text(path, [&](std::ostream& out) { out << summary.dump(2) << '\n'; });
}

}  // namespace ensgen::experiment
