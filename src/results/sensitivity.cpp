#include "results/sensitivity.hpp"

#include <algorithm>
#include <array>

#include "core/format.hpp"

namespace ensgen::results {
namespace {

using estimate::Sensitivity;
using statistics::Intervals;

struct Column {
  const char* name;
  std::vector<Intervals> Sensitivity::* order;
  std::vector<double> Intervals::* part;

  const std::vector<double>& of(const Sensitivity& found, std::size_t parameter) const {
    return (found.*order)[parameter].*part;
  }
};

constexpr std::array columns{Column{"first", &Sensitivity::first, &Intervals::value},
                             Column{"first_low", &Sensitivity::first, &Intervals::low},
                             Column{"first_high", &Sensitivity::first, &Intervals::high},
                             Column{"total", &Sensitivity::total, &Intervals::value},
                             Column{"total_low", &Sensitivity::total, &Intervals::low},
                             Column{"total_high", &Sensitivity::total, &Intervals::high}};

}  // namespace

SobolTables::SobolTables(const estimate::Options& options, const estimate::Estimate& found)
    : found_(&found.sensitivity),
      parameters_(found.set.executor().setup().inputs.names()),
      nodes_(found.outputs.mean.size()),
      scalars_(found.set.executor().setup().model->names().all()) {
  nodes_ -= scalars_.size();
  extend(scalars_, mapped(options.quantities, &estimate::NamedQuantity::name));
}

std::vector<double> SobolTables::at_nodes(const std::vector<double>& all) const {
  return {all.begin(), all.begin() + narrow<std::ptrdiff_t>(nodes_)};
}

store::Table SobolTables::of_scalars() const {
  const std::vector<std::size_t> rows = counting(scalars_.size() * parameters_.size());
  const auto column = [&](const std::string& name, const auto& get) {
    return store::Column{name, mapped(rows, [&](std::size_t row) {
                           return get(row % parameters_.size(), row / parameters_.size());
                         })};
  };
  store::Table table{
      column("quantity", [&](std::size_t, std::size_t k) { return scalars_[k]; }),
      column("parameter", [&](std::size_t i, std::size_t) { return parameters_[i]; })};
  for (const Column& each : columns) {
    table.push_back(column(
        each.name, [&](std::size_t i, std::size_t k) { return each.of(*found_, i)[nodes_ + k]; }));
  }
  table.push_back(column("held_out_error", [&](std::size_t, std::size_t k) {
    return found_->held_out_error[nodes_ + k];
  }));
  return table;
}

store::Table SobolTables::of_nodes() const {
  store::Table table{{"held_out_error", at_nodes(found_->held_out_error)}};
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    for (const Column& each : columns)
      table.push_back({parameters_[i] + '_' + each.name, at_nodes(each.of(*found_, i))});
  }
  return table;
}

void SobolTables::write(store::Hdf5Writer& file) const {
  if (!scalars_.empty()) file.write("sobol/quantities", of_scalars());
  if (nodes_ == 0) return;
  file.write("sobol/fields", Record{{"held_out_error", at_nodes(found_->held_out_error)}});
  for (const Column& each : columns) {
    const auto row = [&](std::size_t i) { return at_nodes(each.of(*found_, i)); };
    file.write(formatted("sobol/fields/{}", each.name),
               store::Rows{parameters_.size(), nodes_, row});
  }
}

void SobolTables::print(std::ostream& out) const {
  constexpr std::size_t most = 10;
  const auto shown = [](const statistics::Interval& index) {
    return formatted("{:.4f} ({:.4f} to {:.4f})", index.value, index.low, index.high);
  };
  for (std::size_t k = 0; k < std::min(scalars_.size(), most); ++k) {
    const std::size_t j = nodes_ + k;
    out << formatted(
        "\nSobol indices of {} (the generator's held-out error is {:.2g}% of its spread)\n",
        scalars_[k], 100 * found_->held_out_error[j]);
    std::vector<std::size_t> order = counting(parameters_.size());
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return found_->total[i].value[j]; });
    order.resize(std::min(order.size(), most));
    for (const std::size_t i : order) {
      out << formatted("  {:<18}first {}   total {}\n", parameters_[i], shown(found_->first[i][j]),
                       shown(found_->total[i][j]));
    }
  }
}

}  // namespace ensgen::results
