#include "experiment/study_output.hpp"

#include <algorithm>
#include <format>

#include <nlohmann/json.hpp>

#include "core/error.hpp"

namespace ensgen::experiment {
namespace {

/// Below this spread ratio, a generator has learnt little more than a constant.
constexpr double collapse_ratio = 0.25;

using Measure = std::pair<std::string, double Errors::*>;

std::vector<Measure> further_measures(const Case& spec) {
  const StudyCase& study = spec.study;
  std::vector<Measure> all{{"w1_mean", &Errors::w1_mean},
                           {"w1_scalar", &Errors::w1_scalar},
                           {"w1_pair", &Errors::w1_pair}};
  all.resize(study.w1 ? 1 + study.quantities.size() : 0);
  if (study.w1 && spec.problem.side == 0 && !spec.problem.mesh) all.erase(all.begin());
  if (spec.problem.has_equation()) all.emplace_back("residual", &Errors::residual);
  return all;
}

}  // namespace

store::Table errors_table(const Case& spec, const StudyErrors& errors) {
  const auto column = [&](const std::string& name, auto get) {
    return store::column_of(name, errors.ensembles, get);
  };
  using Row = const EnsembleErrors&;
  store::Table table{
      column("generator", [](Row row) { return row.model.generator; }),
      column("size", [](Row row) { return narrow<std::int64_t>(row.model.size); }),
      column("dataset", [](Row row) { return narrow<std::int64_t>(row.model.dataset); }),
      column("repetition", [](Row row) { return narrow<std::int64_t>(row.repetition); }),
      column("mean_error", [](Row row) { return row.errors.mean_error; }),
      column("std_error", [](Row row) { return row.errors.std_error; }),
      column("w1_mean", [](Row) { return std::string(); }),
      column("spread_ratio", [](Row row) { return row.errors.spread_ratio; })};
  for (const Measure& distance : further_measures(spec)) {
    auto place = std::ranges::find(table, distance.first, &store::Column::name);
    if (place == table.end()) place = table.emplace(place);
    *place = column(distance.first, [&](Row row) { return row.errors.*distance.second; });
  }
  return table;
}

void write_study(store::Hdf5Writer& file, const StudyWork& work, const StudyErrors& errors) {
  file.write("samples", errors.samples);
  const SolveSet first = work.solves(sampling::Design::random, 1);
  file.write(
      "samples",
      Record{{"solved",
              first.dataset(std::min<std::size_t>(3, work.study().sizes.back())).solutions}});
  if (!work.study().quantities.empty()) {
    file.write("reference", store::Table{store::column_of("quantity_names", work.study().quantities,
                                                          &QuantityCase::name)});
  }
  file.write("reference", Record{{"solves", narrow<std::int64_t>(work.study().reference)},
                                 {"mean", errors.reference.mean},
                                 {"std", errors.reference.deviation},
                                 {"quantities", work.reference_quantities()},
                                 {"mean_error", errors.reference.mean_error},
                                 {"std_error", errors.reference.std_error}});
  file.write("errors", errors_table(*work.run().spec, errors));
  for (std::size_t j = 1; j <= work.study().datasets; ++j) {
    write_solves(file, std::format("datasets/{}", j), work.solves(sampling::Design::random, j),
                 work.study().sizes.back());
  }
  for (const ModelId& model : work.contestants()) {
    const Record saved = work.saved(model);
    file.write(model.group(), saved);
    const Ensembles found = work.ensembles(model);
    Record fields{{"mean", found.means}, {"std", found.deviations}};
    if (found.quantities.columns() > 0) fields.emplace("quantities", found.quantities);
    file.write(model.group(saved.empty() ? "sampling" : "models") + "/ensembles", fields);
  }
}

nlohmann::ordered_json summary_of(const Case& spec, const StudyErrors& errors) {
  const StudyCase& study = spec.study;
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
    for (const auto& [name, distance] : further_measures(spec)) {
      summary["errors"].back()[name] = row.errors.*distance;
    }
  }
  return summary;
}

void print_errors(std::ostream& out, const Case& spec, const StudyErrors& errors) {
  const StudyCase& study = spec.study;
  out << std::format("{:<17}{:>9}{:>13}{:>13}{:>15}", "generator", "N", "mean error", "std error",
                     "spread ratio");
  for (const auto& [name, distance] : further_measures(spec)) out << std::format("{:>12}", name);
  out << '\n';
  for (const SizeErrors& row : errors.sizes) {
    std::string remark = row.errors.spread_ratio < collapse_ratio ? "  collapsed" : "";
    if (row.diverged > 0) {
      remark += std::format("  {} of {} models diverged", row.diverged / study.repetitions,
                            study.datasets);
    }
    out << std::format("{:<17}{:>9}{:>13.2e}{:>13.2e}{:>15.3g}", row.generator, row.size,
                       row.errors.mean_error, row.errors.std_error, row.errors.spread_ratio);
    for (const auto& [name, distance] : further_measures(spec)) {
      out << std::format("{:>12.2e}", row.errors.*distance);
    }
    out << remark << '\n';
  }
  out << std::format(
      "\nErrors are RMS over nodes, datasets and repetitions. The reference ({} solves) has "
      "errors\n"
      "of its own, about {:.1e} in the mean and {:.1e} in the standard deviation.\n",
      study.reference, errors.reference.mean_error, errors.reference.std_error);
  if (errors.unconverged > 0) {
    out << std::format("{} W1 distances did not converge, and are nan.\n", errors.unconverged);
  }
}

}  // namespace ensgen::experiment
