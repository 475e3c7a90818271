#include "experiment/study_output.hpp"

#include <algorithm>
#include <format>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "farm/world.hpp"
#include "fem/session.hpp"
#include "neural/version.hpp"
#include "store/hdf5_writer.hpp"

namespace ensgen::experiment {
namespace {

/// Below this spread ratio, a generator has learnt little more than a constant.
constexpr double collapse_ratio = 0.25;

store::Table errors_table(const StudyErrors& errors) {
  const auto column = [&](const std::string& name, auto get) {
    std::vector<decltype(get(errors.ensembles.front()))> cells;
    cells.reserve(errors.ensembles.size());
    for (const EnsembleErrors& row : errors.ensembles) cells.push_back(get(row));
    return store::Column{name, std::move(cells)};
  };
  using Row = const EnsembleErrors&;
  return {column("generator", [](Row row) { return row.model.generator; }),
          column("size", [](Row row) { return narrow<std::int64_t>(row.model.size); }),
          column("dataset", [](Row row) { return narrow<std::int64_t>(row.model.dataset); }),
          column("repetition", [](Row row) { return narrow<std::int64_t>(row.repetition); }),
          column("mean_error", [](Row row) { return row.errors.mean_error; }),
          column("std_error", [](Row row) { return row.errors.std_error; }),
          column("w1_mean", [](Row) { return std::string(); }),  // `study.w1` is "none"
          column("spread_ratio", [](Row row) { return row.errors.spread_ratio; })};
}

void write_datasets(store::Hdf5Writer& file, const StudyWork& work) {
  const StudyCase& study = work.spec().study;
  for (std::size_t dataset = 1; dataset <= study.datasets; ++dataset) {
    const std::string group = std::format("datasets/{}", dataset);
    Matrix<double> parameters(study.sizes.back(), work.spec().problem.distributions.size());
    const auto solution = [&](std::size_t row) {
      const Record answer = work.solve(dataset, row);
      parameters.set_row(row, field<std::vector<double>>(answer, "parameters"));
      return field<std::vector<double>>(answer, "solution");
    };
    file.write(group + "/solutions", store::Rows{parameters.rows(), work.outputs(), solution});
    file.write(group, Record{{"parameters", parameters}});
  }
}

}  // namespace

void write_errors(const std::filesystem::path& path, const StudyErrors& errors) {
  store::write_csv(path, errors_table(errors));
}

void write_results(const std::filesystem::path& path, const StudyWork& work,
                   const StudyErrors& errors, const std::string& petsc_options) {
  store::write_hdf5(path, [&](store::Hdf5Writer& file) {
    file.write("", Record{{"case", work.spec().resolved},
                          {"petsc_options", petsc_options},
                          {"coordinates", work.problem().coordinates()},
                          {"versions/ensgen", ENSGEN_VERSION},
                          {"versions/hdf5", store::hdf5_version()},
                          {"versions/libtorch", neural::torch_version()},
                          {"versions/mpi", farm::mpi_version()},
                          {"versions/petsc", fem::petsc_version()}});
    file.write("", store::Table{{"parameter_names", work.problem().parameter_names()}});
    file.write("reference", Record{{"solves", narrow<std::int64_t>(work.spec().study.reference)},
                                   {"mean", errors.reference.mean},
                                   {"std", errors.reference.deviation},
                                   {"mean_error", errors.reference.mean_error},
                                   {"std_error", errors.reference.std_error}});
    file.write("errors", errors_table(errors));
    write_datasets(file, work);
    for (const ModelId& model : work.models()) {
      const std::string group =
          std::format("models/{}/size-{}/dataset-{}", model.generator, model.size, model.dataset);
      file.write(group, work.fit(model));
      file.write(group + "/ensembles", work.ensembles(model));
    }
  });
}

void write_summary(const std::filesystem::path& path, const StudyErrors& errors,
                   const std::vector<Stage>& stages, double seconds) {
  const auto stage = [&](const std::string& name) {
    const auto found = std::ranges::find(stages, name, &Stage::name);
    return found == stages.end() ? Stage{} : *found;
  };
  const Stage solves = stage(StudyWork::solve_stage);
  const Stage reference = stage(StudyWork::reference_stage);
  const Stage trainings = stage(StudyWork::training_stage);

  nlohmann::ordered_json summary{
      {"solves", solves.total + reference.total},
      {"solves_reused", solves.reused + reference.reused},
      {"solves_failed", 0},  // A failed solve stops the run before it has a summary.
      {"trainings", trainings.total},
      {"trainings_reused", trainings.reused},
      {"seconds", seconds},
      {"reference",
       {{"solves", reference.total},
        {"mean_error", errors.reference.mean_error},
        {"std_error", errors.reference.std_error}}}};
  for (const Stage& each : stages) summary["rank_seconds"][each.name] = each.seconds;
  for (const SizeErrors& row : errors.sizes) {
    summary["errors"].push_back({{"generator", row.generator},
                                 {"size", row.size},
                                 {"mean_error", row.errors.mean_error},
                                 {"std_error", row.errors.std_error},
                                 {"spread_ratio", row.errors.spread_ratio},
                                 {"ensembles_diverged", row.diverged}});
  }
  store::publish_text(path, [&](std::ostream& out) { out << summary.dump(2) << '\n'; });
}

void print_errors(std::ostream& out, const StudyCase& study, const StudyErrors& errors) {
  out << std::format("{:<14}{:>9}{:>13}{:>13}{:>15}\n", "generator", "N", "mean error", "std error",
                     "spread ratio");
  for (const SizeErrors& row : errors.sizes) {
    std::string remark = row.errors.spread_ratio < collapse_ratio ? "  collapsed" : "";
    if (row.diverged > 0) {
      remark += std::format("  {} of {} models diverged", row.diverged / study.repetitions,
                            study.datasets);
    }
    out << std::format("{:<14}{:>9}{:>13.2e}{:>13.2e}{:>15.3g}{}\n", row.generator, row.size,
                       row.errors.mean_error, row.errors.std_error, row.errors.spread_ratio,
                       remark);
  }
  out << std::format(
      "\nErrors are RMS over nodes, datasets and repetitions. The reference ({} solves) has "
      "errors\n"
      "of its own, about {:.1e} in the mean and {:.1e} in the standard deviation.\n",
      study.reference, errors.reference.mean_error, errors.reference.std_error);
}

}  // namespace ensgen::experiment
