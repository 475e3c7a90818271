#include "experiment/diffusion_case.hpp"

#include <format>
#include <numeric>

#include "core/text.hpp"
#include "fem/diffusion.hpp"

namespace ensgen::experiment {
namespace {

/// Variances of the solutions must not overflow.
constexpr RealRange squarable{.min = -1e100, .max = 1e100};

using BoundaryValues = std::map<std::string, double>;

BoundaryValues read_dirichlet(Settings& problem, const std::vector<std::string>& boundaries) {
  problem.require("dirichlet");
  Settings& table = problem.table("dirichlet");
  BoundaryValues values;
  for (const std::string& name : boundaries) {
    if (table.has(name)) values[name] = table.real(name, required, squarable);
  }
  table.refuse_unknown_keys();
  if (values.empty()) {
    problem.refuse("dirichlet", "needs a value on at least one of " + listed(boundaries));
  }
  return values;
}

/// A node on several of the boundaries takes the mean of their values.
std::map<int, double> fixed_nodes(const fem::Mesh& mesh, const BoundaryValues& values) {
  std::map<int, double> fixed;
  std::map<int, int> times;
  for (const auto& [name, value] : values) {
    for (const int node : mesh.boundaries.at(name)) {
      double& mean = fixed[node];
      mean += (value - mean) / ++times[node];
    }
  }
  return fixed;
}

std::vector<std::size_t> read_blocks(Settings& coefficient, std::size_t cells,
                                     std::size_t dimension) {
  coefficient.choice("kind", "blocks", {"blocks"});
  Settings::Counts blocks = coefficient.counts("blocks", Settings::Counts(dimension, 2), {1, 4096});
  if (blocks.size() != dimension) {
    coefficient.refuse("blocks", std::format("needs {} numbers, one for each axis", dimension));
  }
  for (const std::size_t count : blocks) {
    if (count > cells) {
      coefficient.refuse(
          "blocks",
          std::format("asks for {} blocks along an axis with only {} cells", count, cells));
    }
  }
  return blocks;
}

sampling::Distribution read_coefficient_law(Settings& coefficient) {
  Settings& table = coefficient.table("distribution");
  sampling::Distribution law =
      sampling::read_distribution(table, {.kind = "log-uniform", .min = 1e-3, .max = 1});
  if (law.lowest <= 0) table.refuse("min", "must be above 0, since a coefficient is positive");
  return law;
}

}  // namespace

ProblemCase read_diffusion(Settings& problem) {
  problem.require("mesh");
  Settings& mesh = problem.table("mesh");
  const std::size_t dimension = mesh.count("dimension", 2, {2, 3});
  const std::size_t cells = mesh.count("cells", required, {1, dimension == 2 ? 4096U : 160U});
  const BoundaryValues dirichlet = read_dirichlet(problem, fem::box_sides(dimension));
  const double source = problem.real("source", 0, squarable);

  problem.require("coefficient");
  Settings& coefficient = problem.table("coefficient");
  const std::vector<std::size_t> blocks = read_blocks(coefficient, cells, dimension);
  const std::size_t regions =
      std::reduce(blocks.begin(), blocks.end(), std::size_t{1}, std::multiplies<>());

  const auto make = [=](std::size_t planned_solves) {
    fem::Equation equation{.mesh = fem::unit_box(cells, dimension)};
    equation.regions = fem::block_regions(equation.mesh, blocks);
    equation.source.assign(equation.mesh.coordinates.rows(), source);
    equation.fixed = fixed_nodes(equation.mesh, dirichlet);
    return fem::make_diffusion(std::move(equation), {.planned_solves = planned_solves});
  };
  return {.make = make, .distributions = std::vector(regions, read_coefficient_law(coefficient))};
}

}  // namespace ensgen::experiment
