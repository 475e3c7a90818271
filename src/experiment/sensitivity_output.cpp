#include "experiment/sensitivity_output.hpp"

#include <algorithm>
#include <format>
#include <numeric>

namespace ensgen::experiment {
namespace {

std::size_t nodes_in(const Case& spec, const Sensitivity& found) {
  return found.held_out_error.size() - spec.estimate.quantities.size() -
         spec.problem.output_names.size();
}

/// The names of the columns after the nodes.
std::vector<std::string> scalars_of(const Case& spec) {
  std::vector<std::string> names = spec.problem.output_names.all();
  std::ranges::transform(spec.estimate.quantities, back_inserter(names), &QuantityCase::name);
  return names;
}

}  // namespace

store::Table sobol_table(const Case& spec, const Sensitivity& found) {
  const std::vector<std::string> scalars = scalars_of(spec);
  const std::vector<std::string>& parameters = spec.problem.inputs.names();
  std::vector<std::size_t> rows(scalars.size() * parameters.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto column = [&](const std::string& name, const auto& get) {
    return store::column_of(name, rows, [&](std::size_t row) {
      return get(row % parameters.size(), row / parameters.size());
    });
  };
  const std::size_t nodes = nodes_in(spec, found);
  store::Table table{
      column("quantity", [&](std::size_t, std::size_t k) { return scalars[k]; }),
      column("parameter", [&](std::size_t i, std::size_t) { return parameters[i]; })};
  for (std::size_t n = 0; n < found.indices.size(); ++n) {
    table.push_back(column(Sensitivity::names[n], [&](std::size_t i, std::size_t k) {
      return found.indices[n](i, nodes + k);
    }));
  }
  table.push_back(column("held_out_error", [&](std::size_t, std::size_t k) {
    return found.held_out_error[nodes + k];
  }));
  return table;
}

store::Table sobol_field_table(const Case& spec, const Sensitivity& found) {
  const auto at_nodes = [&](std::span<const double> all) {
    return std::vector(all.begin(), all.first(nodes_in(spec, found)).end());
  };
  store::Table table{{"held_out_error", at_nodes(found.held_out_error)}};
  for (std::size_t i = 0; const std::string& parameter : spec.problem.inputs.names()) {
    for (std::size_t n = 0; n < found.indices.size(); ++n) {
      table.push_back({std::format("{}_{}", parameter, Sensitivity::names[n]),
                       at_nodes(found.indices[n].row(i))});
    }
    ++i;
  }
  return table;
}

void write_sensitivity(store::Hdf5Writer& file, const Case& spec, const Sensitivity& found) {
  if (!scalars_of(spec).empty()) file.write("sobol/quantities", sobol_table(spec, found));
  const std::size_t nodes = nodes_in(spec, found);
  if (nodes == 0) return;
  std::vector<double> errors = found.held_out_error;
  errors.resize(nodes);
  file.write("sobol/fields", Record{{"held_out_error", errors}});
  for (std::size_t n = 0; n < found.indices.size(); ++n) {
    file.write("sobol/fields",
               Record{{Sensitivity::names[n], algebra::leading_columns(found.indices[n], nodes)}});
  }
  for (const std::string order : {"first", "total"})
    file.link_rows("sobol/fields/" + order, "sobol/rows/" + order);
}

void print_sensitivity(std::ostream& out, const Case& spec, const Sensitivity& found) {
  constexpr std::size_t most = 10;
  std::vector<std::string> scalars = scalars_of(spec);
  scalars.resize(std::min(scalars.size(), most));
  for (std::size_t j = nodes_in(spec, found); const std::string& name : scalars) {
    out << std::format(
        "\nSobol indices of {} (the generator's held-out error is {:.2g}% of its spread)\n", name,
        100 * found.held_out_error[j]);
    std::vector<std::size_t> order(spec.problem.inputs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return found.indices[3](i, j); });
    order.resize(std::min(order.size(), most));
    for (const std::size_t i : order) {
      const auto shown = [&](std::size_t n) {
        return std::format("{} {:.4f} ({:.4f} to {:.4f})", Sensitivity::names[n],
                           found.indices[n](i, j), found.indices[n + 1](i, j),
                           found.indices[n + 2](i, j));
      };
      out << std::format("  {:<18}{}   {}\n", spec.problem.inputs.names()[i], shown(0), shown(3));
    }
    ++j;
  }
}

}  // namespace ensgen::experiment
