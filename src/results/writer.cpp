#include "results/writer.hpp"

#include <algorithm>
#include <ranges>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "farm/world.hpp"
#include "fem/session.hpp"
#include "results/layout.hpp"
#include "store/files.hpp"

namespace ensgen::results {

void Writer::write_results(const std::function<void(store::Hdf5Writer&)>& fill) const {
  remove_residuals(folder);
  store::write_hdf5(folder / file::results, [&](store::Hdf5Writer& file) {
    file.write("", Record{{"case", spec->resolved},
                          {"petsc_options", petsc_options},
                          {"versions/ensgen", ENSGEN_VERSION},
                          {"versions/hdf5", store::hdf5_version()},
                          {"versions/libtorch", ENSGEN_TORCH_VERSION},
                          {"versions/mpi", farm::mpi_version()},
                          {"versions/petsc", fem::petsc_version()}});
    file.write("case_files", spec->data);
    file.write("", store::Table{{"parameter_names", spec->problem.inputs.names()}});
    places_of(model()).write(file);
    if (const Matrix<int> cells = model().cells(); cells.rows() > 0) file.write("cells", cells);
    if (!notes.empty()) file.write("", store::Table{{"notes", notes}});
    fill(file);
    if (left_out.empty()) return;
    file.write("failures", store::Table{{"solve", mapped(std::views::keys(left_out))},
                                        {"message", mapped(std::views::values(left_out))}});
  });
}

void Writer::write_table(const char* name, store::Table table) const {
  if (!left_out.empty()) {
    const std::size_t rows = std::visit(std::ranges::size, table.at(0).cells);
    table.push_back({"solves_left_out", std::vector(rows, narrow<std::int64_t>(left_out.size()))});
  }
  store::write_csv(folder / name, table);
}

void Writer::write_summary(const nlohmann::ordered_json& more) const {
  using execution::Stage;
  const std::vector<Stage>& stages = executor->stages();
  const auto stage = [&](const std::string& name) {
    const auto found = std::ranges::find(stages, name, &Stage::name);
    return found == stages.end() ? Stage{} : *found;
  };
  const Stage solves = stage(execution::solve_stage);
  const Stage reference = stage(execution::reference_stage);
  const Stage trainings = stage(execution::training_stage);
  const std::size_t rows = spec->problem.rows;
  nlohmann::ordered_json summary{{"solves", solves.total + reference.total + rows},
                                 {"solves_reused", solves.reused + reference.reused + rows},
                                 {"solves_failed", left_out.size()},
                                 {"trainings", trainings.total},
                                 {"trainings_reused", trainings.reused},
                                 {"seconds", clock.seconds()}};
  for (const Stage& each : stages) summary["rank_seconds"][each.name] = each.seconds;
  if (!notes.empty()) summary["notes"] = notes;
  summary.update(more);
  store::publish_text(folder / file::summary, [&](std::ostream& out) {
    out << summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  });
}

void write_solves(store::Hdf5Writer& file, std::size_t dataset, const execution::SolveSet& set,
                  std::size_t count) {
  const execution::Setup& setup = set.executor().setup();
  const std::string group = formatted("datasets/{}", dataset);
  Matrix<double> parameters(count, setup.inputs.size());
  const auto solution = [&](std::size_t row) {
    const Solves one = set.rows(row, 1);
    parameters.set_row(row, one.parameters.values());
    return mapped(one.solutions.values());
  };
  file.write(group + "/solutions", store::Rows{count, setup.model->outputs(), solution});
  file.write(group, Record{{"parameters", parameters}});
}

void print_notes(std::ostream& out, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) out << "Note: " << note << '\n';
}

std::string left_out_warning(std::size_t count) {
  return formatted(
      "{} failed solves are left out, so this describes only inputs for which the solver succeeds.",
      count);
}

}  // namespace ensgen::results
