#include "experiment/study_output.hpp"

#include <format>

#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace ensgen::experiment {
namespace {

/// Below this spread ratio, a generator has learnt little more than a constant.
constexpr double collapse_ratio = 0.25;

store::Table errors_table(const StudyErrors& errors) {
  const auto column = [&](const std::string& name, auto get) {
    return store::column_of(name, errors.ensembles, get);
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

}  // namespace

void write_errors(const std::filesystem::path& path, const StudyErrors& errors) {
  store::write_csv(path, errors_table(errors));
}

void write_results(const std::filesystem::path& path, const StudyWork& work,
                   const StudyErrors& errors, const std::string& petsc_options) {
  store::write_hdf5(path, [&](store::Hdf5Writer& file) {
    write_header(file, work.run(), petsc_options);
    file.write("reference", Record{{"solves", narrow<std::int64_t>(work.study().reference)},
                                   {"mean", errors.reference.mean},
                                   {"std", errors.reference.deviation},
                                   {"mean_error", errors.reference.mean_error},
                                   {"std_error", errors.reference.std_error}});
    file.write("errors", errors_table(errors));
    for (std::size_t j = 1; j <= work.study().datasets; ++j) {
      write_solves(file, std::format("datasets/{}", j), work.solves(sampling::Design::random, j),
                   work.study().sizes.back());
    }
    for (const ModelId& model : work.models()) {
      file.write(model.group(), work.fit(model));
      file.write(model.group() + "/ensembles", work.ensembles(model));
    }
    for (const auto& [model, mean, deviation, saved] : work.estimates()) {
      file.write(model.group(), saved);
      file.write(std::format("estimates/{}/size-{}/dataset-{}", model.generator, model.size,
                             model.dataset),
                 Record{{"mean", mean}, {"std", deviation}});
    }
  });
}

void write_study_summary(const std::filesystem::path& path, const StudyCase& study,
                         const StudyErrors& errors, const std::vector<Stage>& stages,
                         double seconds) {
  nlohmann::ordered_json summary{{"reference",
                                  {{"solves", study.reference},
                                   {"mean_error", errors.reference.mean_error},
                                   {"std_error", errors.reference.std_error}}}};
  for (const SizeErrors& row : errors.sizes) {
    summary["errors"].push_back({{"generator", row.generator},
                                 {"size", row.size},
                                 {"mean_error", row.errors.mean_error},
                                 {"std_error", row.errors.std_error},
                                 {"spread_ratio", row.errors.spread_ratio},
                                 {"ensembles_diverged", row.diverged}});
  }
  write_summary(path, stages, seconds, summary);
}

void print_errors(std::ostream& out, const StudyCase& study, const StudyErrors& errors) {
  out << std::format("{:<17}{:>9}{:>13}{:>13}{:>15}\n", "generator", "N", "mean error", "std error",
                     "spread ratio");
  for (const SizeErrors& row : errors.sizes) {
    std::string remark = row.errors.spread_ratio < collapse_ratio ? "  collapsed" : "";
    if (row.diverged > 0) {
      remark += std::format("  {} of {} models diverged", row.diverged / study.repetitions,
                            study.datasets);
    }
    out << std::format("{:<17}{:>9}{:>13.2e}{:>13.2e}{:>15.3g}{}\n", row.generator, row.size,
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
