#include "fem/assembly.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/error.hpp"
#include "fem/simplex.hpp"

namespace ensgen::fem {

System assemble(const Equation& equation) {
  const Mesh& mesh = equation.mesh;
  const std::size_t corners = mesh.cells.columns();
  System system{.dimension = mesh.dimension()};
  std::vector<int> unknown(mesh.coordinates.rows(), -1);
  for (int node = 0; std::cmp_less(node, unknown.size()); ++node) {
    if (equation.fixed.contains(node)) continue;
    unknown[node] = narrow<int>(system.free_nodes.size());
    system.free_nodes.push_back(node);
  }
  system.load.resize(system.free_nodes.size());

  std::vector<Term> terms;
  terms.reserve(mesh.cells.rows() * corners * corners);
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    const std::span<const int> nodes = mesh.cells.row(cell);
    const int region = equation.regions[cell];
    const Simplex simplex = measure(mesh, cell);
    for (std::size_t i = 0; i < corners; ++i) {
      const int row = unknown[nodes[i]];
      if (row < 0) continue;
      for (std::size_t j = 0; j < corners; ++j) {
        system.load[row] += simplex.mass(i, j) * equation.source[nodes[j]];
        const double weight = simplex.stiffness(i, j);
        if (weight == 0) continue;
        if (const int column = unknown[nodes[j]]; column >= 0) {
          terms.push_back({row, column, region, weight});
        } else {
          system.lift.push_back({row, 0, region, weight * equation.fixed.at(nodes[j])});
        }
      }
    }
  }
  system.matrix = merged(terms, system.load.size());
  system.lift = merged(system.lift, system.load.size());
  return system;
}

std::vector<Term> merged(std::span<const Term> terms, std::size_t rows) {
  // A counting sort by row leaves only short stretches to compare.
  std::vector<std::size_t> starts(rows + 1);
  for (const Term& term : terms) ++starts[term.row];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<const Term*> order(terms.size());
  for (const Term& term : terms) order[--starts[term.row]] = &term;

  const auto place = [](const Term& term) { return std::tie(term.row, term.column, term.region); };
  const auto before = [&](const Term* a, const Term* b) { return place(*a) < place(*b); };
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::sort(std::span(order).subspan(starts[row], starts[row + 1] - starts[row]), before);
  }

  std::vector<Term> result;
  for (const Term* term : order) {
    if (!result.empty() && place(result.back()) == place(*term)) {
      result.back().weight += term->weight;
    } else {
      result.push_back(*term);
    }
  }
  return result;
}

}  // namespace ensgen::fem
