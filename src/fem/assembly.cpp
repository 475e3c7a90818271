#include "fem/assembly.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/error.hpp"
#include "mesh/simplex.hpp"
#include "mesh/topology.hpp"

namespace ensgen::fem {
namespace {

/// Shares the integral of a constant over a simplex among its corners.
void spread(std::vector<double>& load, const Mesh& mesh, std::span<const int> corners,
            double density) {
  const double share = mesh::volume_of(mesh.coordinates, corners) / to_real(corners.size());
  for (const int node : corners) load[node] += density * share;
}

std::vector<int> free_nodes_of(const Equation& equation) {
  const Matrix<double>& points = equation.mesh.coordinates;
  std::vector<int> nodes;
  for (int node = 0; std::cmp_less(node, points.rows()); ++node) {
    if (!equation.forcings.front().fixed.contains(node) && equation.image_of(node) == node)
      nodes.push_back(node);
  }
  const mesh::Box box = mesh::bounding_box(points);
  std::size_t axis = points.columns() - 1;
  while (axis > 0 && box.high[axis] - box.low[axis] < box.extent()) --axis;
  std::ranges::stable_sort(nodes, {}, [&](int node) { return points(node, axis); });
  return nodes;
}

void add_lift(System& system, const Equation& equation, int node, Term term) {
  for (const Forcing& forcing : equation.forcings) {
    if (const auto value = forcing.fixed.find(node); value != forcing.fixed.end()) {
      system.lift.push_back({term.row, term.column, term.region, term.weight * value->second});
    }
    ++term.column;
  }
}

}  // namespace

void Forcing::add_source(const Mesh& mesh, std::span<const int> cells, double density) {
  for (const int cell : cells) spread(load, mesh, mesh.cells.row(cell), density);
}

void Forcing::add_outflow(const Mesh& mesh, std::span<const Corners> simplices, double density) {
  std::size_t most = 0;
  for (const Corners& simplex : simplices) most = std::max(most, mesh::nodes_of(simplex).size());
  for (const Corners& simplex : simplices) {
    if (mesh::nodes_of(simplex).size() == most)
      spread(load, mesh, mesh::nodes_of(simplex), -density);
  }
}

Forcing& Equation::forcing_for(bool parameter) {
  if (parameter || forcings.empty())
    forcings.push_back({.load = std::vector<double>(mesh.coordinates.rows())});
  return parameter ? forcings.back() : forcings.front();
}

std::optional<std::size_t> Equation::floating_cell() const {
  const std::vector<int> parts = parts_of(mesh);
  const int ground = narrow<int>(parts.size());
  std::vector<std::pair<int, int>> joints;
  for (const auto& [node, value] : forcings.front().fixed) joints.emplace_back(parts[node], ground);
  for (int node = 0; const int image : images) joints.emplace_back(parts[node++], parts[image]);
  const std::vector<int> classes = mesh::classes_of(parts.size() + 1, joints);
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    if (classes[parts[mesh.cells(cell, 0)]] != classes[ground]) return cell;
  }
  return std::nullopt;
}

std::vector<double> Equation::amplitudes(std::span<const double> parameters) const {
  std::vector<double> all{1};
  extend(all, parameters.last(forcings.size() - 1));
  return all;
}

System assemble(const Equation& equation) {
  const Mesh& mesh = equation.mesh;
  const std::size_t corners = mesh.cells.columns();
  System system{.dimension = mesh.dimension(), .free_nodes = free_nodes_of(equation)};
  const std::size_t size = system.free_nodes.size();
  system.points = Matrix<double>(size, mesh.dimension());
  std::vector<int> unknown(mesh.coordinates.rows(), -1);
  for (int i = 0; const int node : system.free_nodes) {
    system.points.set_row(i, mesh.coordinates.row(node));
    unknown[node] = i++;
  }
  system.loads = Matrix<double>(size, equation.forcings.size());
  for (int node = 0; std::cmp_less(node, unknown.size()); ++node) {
    const int i = unknown[node] = unknown[equation.image_of(node)];
    for (std::size_t k = 0; i >= 0 && k < equation.forcings.size(); ++k)
      system.loads(i, k) += equation.forcings[k].load[node];
  }

  std::vector<Term> terms;
  terms.reserve(mesh.cells.rows() * corners * corners);
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    const std::span<const int> nodes = mesh.cells.row(cell);
    const int region = equation.regions[cell];
    const mesh::Simplex simplex = measure(mesh, cell);
    for (std::size_t i = 0; i < corners; ++i) {
      const int row = unknown[nodes[i]];
      for (std::size_t j = 0; row >= 0 && j < corners; ++j) {
        const double weight = simplex.stiffness(i, j);
        if (weight == 0) continue;
        if (const int column = unknown[nodes[j]]; column >= 0) {
          terms.push_back({row, column, region, weight});
        } else {
          add_lift(system, equation, nodes[j], {row, 0, region, weight});
        }
      }
    }
  }
  system.matrix = merged(terms, size);
  system.lift = merged(system.lift, size);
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
