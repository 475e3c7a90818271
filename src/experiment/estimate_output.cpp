#include "experiment/estimate_output.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <boost/math/distributions/normal.hpp>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "experiment/run_output.hpp"
#include "statistics/moments.hpp"
#include "store/ensemble_file.hpp"

namespace ensgen::experiment {
namespace {

constexpr const char* caveat =
    "The intervals cover all sampling error. The error of the mesh is not included.";

std::vector<std::string> tail_names(const std::vector<double>& levels,
                                    const std::vector<double>& thresholds) {
  std::vector<std::string> names;
  names.reserve(levels.size() + thresholds.size());
  for (const double level : levels) names.push_back(std::format("q{}", level));
  for (const double threshold : thresholds) names.push_back(std::format("p_above_{}", threshold));
  return names;
}

store::Table node_table(const EstimateCase& wanted, const Matrix<double>& nodes) {
  std::vector<std::string> names{"mean", "mean_halfwidth", "std", "std_halfwidth"};
  for (const std::string& name : tail_names(wanted.quantiles, wanted.thresholds)) {
    names.insert(names.end(), {name, name + "_low", name + "_high"});
  }
  store::Table table;
  for (std::size_t j = 0; j < names.size(); ++j) table.push_back({names[j], nodes.column(j)});
  return table;
}

struct QuantityRow {
  std::string quantity;
  std::string statistic;
  double value;
  double low;
  double high;
};

std::vector<QuantityRow> quantity_rows(const EstimateCase& wanted, const Statistics& statistics) {
  std::vector<QuantityRow> rows;
  for (std::size_t k = 0; k < wanted.quantities.size(); ++k) {
    const QuantityCase& quantity = wanted.quantities[k];
    const std::vector<double>& v = statistics.quantities[k];
    rows.push_back({quantity.name, "mean", v[0], v[0] - v[1], v[0] + v[1]});
    rows.push_back({quantity.name, "std", v[2], std::max(v[2] - v[3], 0.0), v[2] + v[3]});
    std::size_t j = Statistics::moment_columns;
    for (const std::string& name : tail_names(wanted.quantiles, quantity.thresholds)) {
      rows.push_back({quantity.name, name, v[j], v[j + 1], v[j + 2]});
      j += 3;
    }
  }
  return rows;
}

store::Table quantity_table(const std::vector<QuantityRow>& rows) {
  using store::column_of;
  return {column_of("quantity", rows, &QuantityRow::quantity),
          column_of("statistic", rows, &QuantityRow::statistic),
          column_of("value", rows, &QuantityRow::value), column_of("low", rows, &QuantityRow::low),
          column_of("high", rows, &QuantityRow::high)};
}

double column_rms(const Estimate& estimate, std::size_t column) {
  return statistics::rms(estimate.statistics.nodes.column(column));
}

/// The solves that plain Monte Carlo needs for the same half-width of the mean.
double monte_carlo_solves(const EstimateCase& wanted, const Estimate& estimate) {
  const double factor = quantile(boost::math::normal(), (1 + wanted.confidence) / 2);
  return std::ceil(std::pow(factor * column_rms(estimate, 2) / estimate.halfwidth, 2));
}

void print_generator(std::ostream& out, const EstimateCase& wanted, const Estimate& estimate) {
  out << std::format("Generator: {}{}\n", estimate.generator,
                     wanted.generator == automatic_generator ? " (picked by auto)" : "");
  if (estimate.candidates.size() < 2) return;
  out << std::format("  {:<18}{:>16}{:>22}\n", "tried", "held-out error", "expected half-width");
  for (const auto& [name, error, halfwidth] : estimate.candidates) {
    out << std::format("  {:<18}{:>16.1e}{:>22.1e}\n", name, error, halfwidth);
  }
}

void print_nodes(std::ostream& out, const EstimateCase& wanted, const Estimate& estimate) {
  const Matrix<double>& nodes = estimate.statistics.nodes;
  out << std::format("\n{:<20}{:>16}{:>22}\n", "RMS over the nodes", "value",
                     std::format("{:g}% half-width", 100 * wanted.confidence));
  const auto line = [&](const std::string& name, std::size_t column, double halfwidth) {
    out << std::format("  {:<18}{:>16.7g}{:>22.1e}{}\n", name, column_rms(estimate, column),
                       halfwidth, std::isinf(halfwidth) ? "  too few solves to bound it" : "");
  };
  line("mean", 0, column_rms(estimate, 1));
  line("std", 2, column_rms(estimate, 3));
  std::size_t j = Statistics::moment_columns;
  for (const std::string& name : tail_names(wanted.quantiles, wanted.thresholds)) {
    line(name, j, statistics::rms_distance(nodes.column(j + 1), nodes.column(j + 2)) / 2);
    j += 3;
  }
}

}  // namespace

void write_estimate(const RunFolder& folder, const SolveSet& set, const Estimate& estimate,
                    const std::string& petsc_options) {
  const EstimateCase& wanted = set.run.spec->estimate;
  const store::Table nodes = node_table(wanted, estimate.statistics.nodes);
  const store::Table quantities = quantity_table(quantity_rows(wanted, estimate.statistics));
  store::write_hdf5(folder.results(), [&](store::Hdf5Writer& file) {
    write_header(file, set.run, petsc_options);
    file.write("statistics", nodes);
    file.write("statistics", Record{{"generator", estimate.generator},
                                    {"solves", narrow<std::int64_t>(estimate.solves)},
                                    {"generated", narrow<std::int64_t>(estimate.generated)},
                                    {"confidence", wanted.confidence},
                                    {"note", caveat}});
    file.write("quantities", quantities);
    write_solves(file, "datasets/1", set, estimate.solves);
    file.write(ModelId{estimate.generator, estimate.solves, 1}.group(), estimate.saved);
  });
  store::Table table = store::coordinate_columns(set.run.problem->coordinates());
  table.insert(table.end(), nodes.begin(), nodes.end());
  store::write_csv(folder.statistics(), table);
  store::write_csv(folder.quantities(), quantities);
}

void write_estimate_summary(const RunFolder& folder, const EstimateCase& wanted,
                            const Estimate& estimate, const std::vector<Stage>& stages,
                            double seconds) {
  nlohmann::ordered_json more{{"generator", estimate.generator},
                              {"generated", estimate.generated},
                              {"confidence", wanted.confidence},
                              {"mean_halfwidth", estimate.halfwidth},
                              {"std_halfwidth", column_rms(estimate, 3)},
                              {"monte_carlo_solves", monte_carlo_solves(wanted, estimate)},
                              {"note", caveat}};
  if (wanted.tolerance) {
    more["tolerance"] = *wanted.tolerance;
    more["tolerance_met"] = estimate.limit == Estimate::Limit::nothing;
  }
  for (const auto& [name, error, halfwidth] : estimate.candidates) {
    more["candidates"][name] = {{"held_out_error", error}, {"expected_halfwidth", halfwidth}};
  }
  for (const QuantityRow& row : quantity_rows(wanted, estimate.statistics)) {
    more["quantities"][row.quantity][row.statistic] = {
        {"value", row.value}, {"low", row.low}, {"high", row.high}};
  }
  write_summary(folder.summary(), stages, seconds, more);
}

void print_estimate(std::ostream& out, const EstimateCase& wanted, const Estimate& estimate) {
  print_generator(out, wanted, estimate);
  print_nodes(out, wanted, estimate);
  for (const QuantityRow& row : quantity_rows(wanted, estimate.statistics)) {
    if (row.statistic == "mean") out << std::format("\n{}\n", row.quantity);
    out << std::format("  {:<18}{:>16.8g}   from {:.8g} to {:.8g}\n", row.statistic, row.value,
                       row.low, row.high);
  }
  out << std::format("\nThis rests on {} solves and {} generated samples.", estimate.solves,
                     estimate.generated);
  if (const double plain = monte_carlo_solves(wanted, estimate); std::isfinite(plain)) {
    out << std::format(" Monte Carlo would need about {:.2g} solves.", plain);
  }
  out << '\n' << caveat << '\n';
}

}  // namespace ensgen::experiment
