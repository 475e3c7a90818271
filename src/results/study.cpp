#include "results/study.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "results/generators.hpp"
#include "results/layout.hpp"

namespace ensgen::results {
namespace {

using study::Errors;
using study::SizeErrors;
using study::Study;

/// Below this spread ratio, a generator has learnt little more than a constant.
constexpr double collapse_ratio = 0.25;

using Measure = std::pair<std::string, double Errors::*>;

std::vector<Measure> further_measures(const Writer& writer) {
  const study::Options& study = writer.spec->study;
  std::vector<Measure> all{{"w1_mean", &Errors::w1_mean},
                           {"w1_scalar", &Errors::w1_scalar},
                           {"w1_pair", &Errors::w1_pair}};
  all.resize(study.w1 ? 1 + study.quantities.size() : 0);
  if (study.w1 && !writer.spec->problem.lies_on_a_mesh) all.erase(all.begin());
  if (writer.model().equation() != nullptr) all.emplace_back("residual", &Errors::residual);
  return all;
}

store::Table errors_table(const Writer& writer, const Study& found) {
  const auto column = [&](const std::string& name, auto get) {
    return store::Column{name, mapped(found.ensembles, get)};
  };
  using Row = const study::EnsembleErrors&;
  store::Table table{
      column("generator", [](Row row) { return row.id.generator; }),
      column("size", [](Row row) { return narrow<std::int64_t>(row.id.size); }),
      column("dataset", [](Row row) { return narrow<std::int64_t>(row.id.dataset); }),
      column("repetition", [](Row row) { return narrow<std::int64_t>(row.repetition); }),
      column("mean_error", [](Row row) { return row.errors.mean_error; }),
      column("std_error", [](Row row) { return row.errors.std_error; }),
      column("w1_mean", [](Row) { return std::string(); }),
      column("spread_ratio", [](Row row) { return row.errors.spread_ratio; })};
  for (const Measure& distance : further_measures(writer)) {
    auto place = std::ranges::find(table, distance.first, &store::Column::name);
    if (place == table.end()) place = table.emplace(place);
    *place = column(distance.first, [&](Row row) { return row.errors.*distance.second; });
  }
  return table;
}

void write_groups(store::Hdf5Writer& file, const study::Options& options, const Study& found) {
  const std::size_t largest = options.sizes.back();
  file.write("samples", Record(found.samples.begin(), found.samples.end()));
  file.write(
      "samples",
      Record{{"solved", found.datasets[0].rows(0, std::min<std::size_t>(3, largest)).solutions}});
  if (!options.quantities.empty()) {
    file.write("reference",
               store::Table{
                   {"quantity_names", mapped(options.quantities, &estimate::NamedQuantity::name)}});
  }
  file.write("reference", Record{{"solves", narrow<std::int64_t>(options.reference)},
                                 {"mean", found.reference.mean},
                                 {"std", found.reference.deviation},
                                 {"quantities", found.reference.quantities},
                                 {"mean_error", found.reference.mean_error},
                                 {"std_error", found.reference.std_error}});
  for (std::size_t j = 0; const execution::SolveSet& set : found.datasets)
    write_solves(file, ++j, set, largest);
  for (const auto& [id, ensembles, generator] : found.contestants) {
    if (generator) write_generator(file, id, generator->make());
    const study::Ensembles own = ensembles.make();
    Record fields{{"mean", own.means}, {"std", own.deviations}};
    if (own.quantities.columns() > 0) fields.emplace("quantities", own.quantities);
    file.write(group_of(id, generator ? "models" : "sampling") + "/ensembles", fields);
  }
}

nlohmann::ordered_json study_summary(const Writer& writer, const Study& found) {
  const study::Options& study = writer.spec->study;
  nlohmann::ordered_json summary{{"reference",
                                  {{"solves", study.reference},
                                   {"mean_error", found.reference.mean_error},
                                   {"std_error", found.reference.std_error}}}};
  for (const SizeErrors& row : found.sizes) {
    summary["errors"].push_back({{"generator", row.generator},
                                 {"size", row.size},
                                 {"mean_error", row.errors.mean_error},
                                 {"std_error", row.errors.std_error},
                                 {"spread_ratio", row.errors.spread_ratio},
                                 {"ensembles_diverged", row.diverged}});
    for (const auto& [name, distance] : further_measures(writer)) {
      summary["errors"].back()[name] = row.errors.*distance;
    }
  }
  return summary;
}

}  // namespace

void write_study(const Writer& writer, const Study& found) {
  const store::Table table = errors_table(writer, found);
  writer.write_results([&](store::Hdf5Writer& file) {
    file.write("errors", table);
    write_groups(file, writer.spec->study, found);
  });
  writer.write_table(file::errors, table);
  writer.write_summary(study_summary(writer, found));
}

void print_study(std::ostream& out, const Writer& writer, const Study& found) {
  const study::Options& study = writer.spec->study;
  out << formatted("{:<17}{:>9}{:>13}{:>13}{:>15}", "generator", "N", "mean error", "std error",
                   "spread ratio");
  for (const auto& [name, distance] : further_measures(writer)) out << formatted("{:>12}", name);
  out << '\n';
  for (const SizeErrors& row : found.sizes) {
    std::string remark = row.errors.spread_ratio < collapse_ratio ? "  collapsed" : "";
    if (row.diverged > 0) {
      remark +=
          formatted("  {} of {} models diverged", row.diverged / study.repetitions, study.datasets);
    }
    out << formatted("{:<17}{:>9}{:>13.2e}{:>13.2e}{:>15.3g}", row.generator, row.size,
                     row.errors.mean_error, row.errors.std_error, row.errors.spread_ratio);
    for (const auto& [name, distance] : further_measures(writer)) {
      out << formatted("{:>12.2e}", row.errors.*distance);
    }
    out << remark << '\n';
  }
  out << formatted(
      "\nErrors are RMS over nodes, datasets and repetitions. The reference ({} solves) has "
      "errors\n"
      "of its own, about {:.1e} in the mean and {:.1e} in the standard deviation.\n",
      study.reference, found.reference.mean_error, found.reference.std_error);
  if (found.unconverged > 0) {
    out << formatted("{} W1 distances did not converge, and are nan.\n", found.unconverged);
  }
}

}  // namespace ensgen::results
