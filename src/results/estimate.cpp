#include "results/estimate.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/normal.hpp>
#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "core/text.hpp"
#include "results/generators.hpp"
#include "results/layout.hpp"
#include "results/sensitivity.hpp"
#include "statistics/moments.hpp"

namespace ensgen::results {
namespace {

using estimate::Estimate;
using estimate::Options;
using estimate::Statistics;
using statistics::Intervals;
using statistics::rms;

const Model& model_of(const Estimate& found) { return *found.set.executor().setup().model; }

std::string caveat(const Estimate& found) {
  if (!found.withheld.empty()) return found.withheld;
  const Model& model = model_of(found);
  std::string text =
      formatted("The intervals cover all sampling error. The error of the {} is not included.",
                model.equation() != nullptr ? "mesh" : "solver");
  const auto constant = std::ranges::count(found.outputs.deviation, 0);
  if (model.names().empty() || constant == 0) return text;
  return text +
         formatted(" {} of the outputs never varied, and a rare change in them would be missed.",
                   constant);
}

/// The quantiles and then the probabilities, each with its name.
std::vector<std::pair<std::string, const Intervals*>> tails_of(
    const Statistics& all, const std::vector<double>& levels,
    const std::vector<double>& thresholds) {
  std::vector<std::pair<std::string, const Intervals*>> named;
  named.reserve(levels.size() + thresholds.size());
  for (std::size_t k = 0; k < levels.size(); ++k)
    named.emplace_back(formatted("q{}", levels[k]), &all.quantiles[k]);
  for (std::size_t k = 0; k < thresholds.size(); ++k)
    named.emplace_back(formatted("p_above_{}", thresholds[k]), &all.exceedances[k]);
  return named;
}

store::Table output_table(const Options& options, const Statistics& all) {
  store::Table table{{"mean", all.mean},
                     {"mean_halfwidth", all.mean_halfwidth},
                     {"std", all.deviation},
                     {"std_halfwidth", all.deviation_halfwidth}};
  for (const auto& [name, tail] : tails_of(all, options.quantiles, options.thresholds)) {
    table.insert(table.end(),
                 {{name, tail->value}, {name + "_low", tail->low}, {name + "_high", tail->high}});
  }
  return table;
}

struct QuantityRow : statistics::Interval {
  std::string quantity;
  std::string statistic;
};

/// Few named outputs are scalars of their own, rather than one field.
bool shows_each_output(const Model& model) {
  return !model.names().empty() && model.names().size() <= 16;
}

std::vector<QuantityRow> quantity_rows(const Options& options, const Estimate& found) {
  std::vector<QuantityRow> rows;
  const auto add = [&](const std::string& scalar, const Statistics& all, std::size_t j,
                       const std::vector<double>& thresholds) {
    rows.push_back({all.mean_at(j), scalar, "mean"});
    rows.push_back({all.deviation_at(j), scalar, "std"});
    for (const auto& [name, tail] : tails_of(all, options.quantiles, thresholds))
      rows.push_back({(*tail)[j], scalar, name});
  };
  const Model& model = model_of(found);
  for (std::size_t j = 0; shows_each_output(model) && j < model.outputs(); ++j) {
    const std::string name = model.names().all()[j];
    if (!std::ranges::contains(options.quantities, name, &estimate::NamedQuantity::name))
      add(name, found.outputs, j, options.thresholds);
  }
  for (std::size_t k = 0; const estimate::NamedQuantity& quantity : options.quantities)
    add(quantity.name, found.quantities[k++], 0, quantity.thresholds);
  return rows;
}

store::Table quantity_table(const std::vector<QuantityRow>& rows) {
  return {{"quantity", mapped(rows, &QuantityRow::quantity)},
          {"statistic", mapped(rows, &QuantityRow::statistic)},
          {"value", mapped(rows, &QuantityRow::value)},
          {"low", mapped(rows, &QuantityRow::low)},
          {"high", mapped(rows, &QuantityRow::high)}};
}

/// The solves that plain Monte Carlo needs for the same half-width of the mean.
double monte_carlo_solves(const Options& options, const Estimate& found) {
  const double factor = quantile(boost::math::normal(), (1 + options.confidence) / 2);
  return std::ceil(std::pow(factor * rms(found.outputs.deviation) / found.halfwidth, 2));
}

void write_examples(store::Hdf5Writer& file, const estimate::Examples& examples) {
  file.write("samples", Record{{"solved", examples.solved}});
  if (examples.predicted.rows() > 0)
    file.write("samples", Record{{"generated", examples.predicted}});
  if (examples.scalars.empty()) return;
  file.write("histograms", Record{{"solved", examples.solved_scalars},
                                  {"generated", examples.generated_scalars}});
  file.write("histograms", store::Table{{"names", examples.scalars}});
}

nlohmann::ordered_json summary_of(const cases::Case& spec, const Estimate& found) {
  const Options& options = spec.estimate;
  nlohmann::ordered_json more{{"generator", found.generator},
                              {"generated", found.generated},
                              {"confidence", options.confidence},
                              {"mean_halfwidth", found.halfwidth},
                              {"std_halfwidth", rms(found.outputs.deviation_halfwidth)},
                              {"monte_carlo_solves", monte_carlo_solves(options, found)},
                              {"note", caveat(found)}};
  if (spec.problem.rows > 0) more["solves"] = more["solves_reused"] = found.solves;
  if (!found.withheld.empty()) more["intervals_withheld"] = found.withheld;
  if (options.tolerance) {
    more["tolerance"] = *options.tolerance;
    more["tolerance_met"] = found.limit == Estimate::Limit::nothing && found.withheld.empty();
  }
  for (const auto& [name, error, halfwidth] : found.candidates) {
    more["candidates"][name] = {{"held_out_error", error}, {"expected_halfwidth", halfwidth}};
  }
  for (const QuantityRow& row : quantity_rows(options, found)) {
    more["quantities"][row.quantity][row.statistic] = {
        {"value", row.value}, {"low", row.low}, {"high", row.high}};
  }
  return more;
}

void print_generator(std::ostream& out, const Options& options, const Estimate& found) {
  const bool was_picked =
      found.candidates.size() > 1 && options.generator == estimate::automatic_generator;
  out << formatted("Generator: {}{}\n", found.generator, was_picked ? " (picked by auto)" : "");
  if (found.candidates.size() < 2) return;
  out << formatted("  {:<18}{:>16}{:>22}\n", "tried", "held-out error", "expected half-width");
  for (const auto& [name, error, halfwidth] : found.candidates) {
    out << formatted("  {:<18}{:>16.1e}{:>22.1e}\n", name, error, halfwidth);
  }
}

void print_field(std::ostream& out, const Options& options, const Statistics& all) {
  out << formatted("\n{:<20}{:>16}{:>22}\n", "RMS over the nodes", "value",
                   formatted("{:g}% half-width", 100 * options.confidence));
  const auto line = [&](const std::string& name, std::span<const double> values, double halfwidth) {
    out << formatted("  {:<18}{:>16.7g}{:>22.1e}{}\n", name, rms(values), halfwidth,
                     std::isinf(halfwidth) ? "  too few solves to bound it" : "");
  };
  line("mean", all.mean, rms(all.mean_halfwidth));
  line("std", all.deviation, rms(all.deviation_halfwidth));
  for (const auto& [name, tail] : tails_of(all, options.quantiles, options.thresholds))
    line(name, tail->value, statistics::rms_distance(tail->low, tail->high) / 2);
}

}  // namespace

std::string write_estimate(const Writer& writer, const Estimate& found) {
  const Options& options = writer.spec->estimate;
  const store::Table outputs = output_table(options, found.outputs);
  const store::Table quantities = quantity_table(quantity_rows(options, found));
  const SobolTables sobol(options, found);
  writer.write_results([&](store::Hdf5Writer& file) {
    file.write("statistics", outputs);
    file.write("statistics", Record{{"generator", found.generator},
                                    {"solves", narrow<std::int64_t>(found.solves)},
                                    {"generated", narrow<std::int64_t>(found.generated)},
                                    {"confidence", options.confidence},
                                    {"note", caveat(found)}});
    file.write("quantities", quantities);
    write_solves(file, 1, found.set, found.solves);
    if (found.fitted) write_generator(file, {found.generator, found.solves, 1}, *found.fitted);
    write_examples(file, found.examples);
    if (!found.sensitivity.empty()) sobol.write(file);
  });

  std::vector<std::string> written;
  const auto write = [&](const char* name, store::Table first, const store::Table& rest = {}) {
    extend(first, rest);
    writer.write_table(name, std::move(first));
    written.emplace_back(name);
  };
  const store::Table places = places_of(writer.model()).columns();
  write(file::statistics, places, outputs);
  write(file::quantities, quantities);
  for (const char* stale : {file::sobol, file::sobol_fields}) remove(writer.folder / stale);
  if (!found.sensitivity.empty()) {
    write(file::sobol, sobol.of_scalars());
    if (writer.model().names().empty()) write(file::sobol_fields, places, sobol.of_nodes());
  }
  writer.write_summary(summary_of(*writer.spec, found));
  return listed(written);
}

void print_estimate(std::ostream& out, const Options& options, const Estimate& found) {
  print_generator(out, options, found);
  if (!shows_each_output(model_of(found))) print_field(out, options, found.outputs);
  for (const QuantityRow& row : quantity_rows(options, found)) {
    if (row.statistic == "mean") out << formatted("\n{}\n", row.quantity);
    out << formatted("  {:<18}{:>16.8g}", row.statistic, row.value)
        << (std::isnan(row.high) ? "\n"
                                 : formatted("   from {:.8g} to {:.8g}\n", row.low, row.high));
  }
  if (!found.sensitivity.empty()) SobolTables(options, found).print(out);
  out << formatted("\nThis rests on {} solves and {} generated samples.", found.solves,
                   found.generated);
  if (const double plain = monte_carlo_solves(options, found); std::isfinite(plain)) {
    out << formatted(" Monte Carlo would need about {:.2g} solves.", plain);
  }
  out << '\n' << caveat(found) << '\n';
}

}  // namespace ensgen::results
