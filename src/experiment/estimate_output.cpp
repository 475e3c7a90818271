#include "experiment/estimate_output.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <boost/math/distributions/normal.hpp>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "experiment/run_output.hpp"
#include "experiment/sensitivity_output.hpp"
#include "statistics/moments.hpp"
#include "store/ensemble_file.hpp"

namespace ensgen::experiment {
namespace {

std::string caveat(const Case& spec, const Estimate& estimate) {
  if (!estimate.withheld.empty()) return estimate.withheld;
  std::string text =
      std::format("The intervals cover all sampling error. The error of the {} is not included.",
                  spec.problem.has_equation() ? "mesh" : "solver");
  const auto constant = std::ranges::count(estimate.statistics.nodes.column(2), 0);
  if (spec.problem.output_names.empty() || constant == 0) return text;
  return text +
         std::format(" {} of the outputs never varied, and a rare change in them would be missed.",
                     constant);
}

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

void add_rows(std::vector<QuantityRow>& rows, const std::string& scalar, std::span<const double> v,
              const std::vector<std::string>& tails) {
  rows.push_back({scalar, "mean", v[0], v[0] - v[1], v[0] + v[1]});
  rows.push_back({scalar, "std", v[2], std::max(v[2] - v[3], 0.0), v[2] + v[3]});
  for (std::size_t j = Statistics::moment_columns; const std::string& name : tails) {
    rows.push_back({scalar, name, v[j], v[j + 1], v[j + 2]});
    j += 3;
  }
}

/// Few named outputs are scalars of their own, rather than one field.
bool shows_each_output(const Case& spec) {
  return !spec.problem.output_names.empty() && spec.problem.output_names.size() <= 16;
}

std::vector<QuantityRow> quantity_rows(const Case& spec, const Statistics& statistics) {
  const EstimateCase& wanted = spec.estimate;
  std::vector<QuantityRow> rows;
  for (std::size_t k = 0; shows_each_output(spec) && k < statistics.nodes.rows(); ++k) {
    const std::string name = spec.problem.output_names.all()[k];
    if (std::ranges::count(wanted.quantities, name, &QuantityCase::name) > 0) continue;
    add_rows(rows, name, statistics.nodes.row(k), tail_names(wanted.quantiles, wanted.thresholds));
  }
  for (std::size_t k = 0; const QuantityCase& quantity : wanted.quantities) {
    add_rows(rows, quantity.name, statistics.quantities[k++],
             tail_names(wanted.quantiles, quantity.thresholds));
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
                     estimate.candidates.size() > 1 && wanted.generator == automatic_generator
                         ? " (picked by auto)"
                         : "");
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

std::string write_estimate(Runner& runner, const SolveSet& set, const Estimate& estimate) {
  const Case& spec = runner.spec();
  const store::Table nodes = node_table(spec.estimate, estimate.statistics.nodes);
  const store::Table quantities = quantity_table(quantity_rows(spec, estimate.statistics));
  const Sensitivity& sensitivity = estimate.sensitivity;
  runner.write_results([&](store::Hdf5Writer& file) {
    file.write("statistics", nodes);
    file.write("statistics", Record{{"generator", estimate.generator},
                                    {"solves", narrow<std::int64_t>(estimate.solves)},
                                    {"generated", narrow<std::int64_t>(estimate.generated)},
                                    {"confidence", spec.estimate.confidence},
                                    {"note", caveat(spec, estimate)}});
    file.write("quantities", quantities);
    write_solves(file, "datasets/1", set, estimate.solves);
    file.write(ModelId{estimate.generator, estimate.solves, 1}.group(), estimate.saved);
    file.write("", estimate.examples);
    if (const auto names = histogram_names(spec); !names.empty())
      file.write("histograms", store::Table{{"names", names}});
    if (!sensitivity.empty()) write_sensitivity(file, spec, sensitivity);
  });

  std::vector<std::string> written;
  const auto write = [&](const std::filesystem::path& path, store::Table first,
                         const store::Table& rest = {}) {
    first.insert(first.end(), rest.begin(), rest.end());
    store::write_csv(path, set.run.failures->marked(std::move(first)));
    written.push_back(path.filename());
  };
  const RunFolder& folder = runner.folder();
  const store::Table places = places_of(spec, *set.run.problem).columns();
  write(folder.statistics(), places, nodes);
  write(folder.quantities(), quantities);
  for (const auto& stale : {folder.sobol(), folder.sobol_fields()}) remove(stale);
  if (sensitivity.empty()) return listed(written);
  write(folder.sobol(), sobol_table(spec, sensitivity));
  if (spec.problem.output_names.empty())
    write(folder.sobol_fields(), places, sobol_field_table(spec, sensitivity));
  return listed(written);
}

nlohmann::ordered_json summary_of(const Case& spec, const Estimate& estimate) {
  const EstimateCase& wanted = spec.estimate;
  nlohmann::ordered_json more{{"generator", estimate.generator},
                              {"generated", estimate.generated},
                              {"confidence", wanted.confidence},
                              {"mean_halfwidth", estimate.halfwidth},
                              {"std_halfwidth", column_rms(estimate, 3)},
                              {"monte_carlo_solves", monte_carlo_solves(wanted, estimate)},
                              {"note", caveat(spec, estimate)}};
  if (spec.problem.rows > 0) more["solves"] = more["solves_reused"] = estimate.solves;
  if (!estimate.withheld.empty()) more["intervals_withheld"] = estimate.withheld;
  if (wanted.tolerance) {
    more["tolerance"] = *wanted.tolerance;
    more["tolerance_met"] = estimate.limit == Estimate::Limit::nothing && estimate.withheld.empty();
  }
  for (const auto& [name, error, halfwidth] : estimate.candidates) {
    more["candidates"][name] = {{"held_out_error", error}, {"expected_halfwidth", halfwidth}};
  }
  for (const QuantityRow& row : quantity_rows(spec, estimate.statistics)) {
    more["quantities"][row.quantity][row.statistic] = {
        {"value", row.value}, {"low", row.low}, {"high", row.high}};
  }
  return more;
}

void print_estimate(std::ostream& out, const Case& spec, const Estimate& estimate) {
  const EstimateCase& wanted = spec.estimate;
  print_generator(out, wanted, estimate);
  if (!shows_each_output(spec)) print_nodes(out, wanted, estimate);
  for (const QuantityRow& row : quantity_rows(spec, estimate.statistics)) {
    if (row.statistic == "mean") out << std::format("\n{}\n", row.quantity);
    out << std::format("  {:<18}{:>16.8g}", row.statistic, row.value)
        << (std::isnan(row.high) ? "\n"
                                 : std::format("   from {:.8g} to {:.8g}\n", row.low, row.high));
  }
  if (!estimate.sensitivity.empty()) print_sensitivity(out, spec, estimate.sensitivity);
  out << std::format("\nThis rests on {} solves and {} generated samples.", estimate.solves,
                     estimate.generated);
  if (const double plain = monte_carlo_solves(wanted, estimate); std::isfinite(plain)) {
    out << std::format(" Monte Carlo would need about {:.2g} solves.", plain);
  }
  out << '\n' << caveat(spec, estimate) << '\n';
}

}  // namespace ensgen::experiment
