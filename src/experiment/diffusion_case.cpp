#include "experiment/diffusion_case.hpp"

#include <format>
#include <numeric>
#include <ranges>

#include "core/error.hpp"
#include "core/text.hpp"
#include "fem/diffusion.hpp"
#include "sampling/random_field.hpp"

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

void require_one_for_each_axis(const Settings& table, std::string_view key, std::size_t given,
                               std::size_t dimension) {
  if (given != dimension) {
    table.refuse(key, std::format("needs {} numbers, one for each axis", dimension));
  }
}

std::vector<std::size_t> read_blocks(Settings& coefficient, std::size_t cells,
                                     std::size_t dimension) {
  Settings::Counts blocks = coefficient.counts("blocks", Settings::Counts(dimension, 2), {1, 4096});
  require_one_for_each_axis(coefficient, "blocks", blocks.size(), dimension);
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

/// The equation without its coefficient, and what a quantity may refer to.
struct Domain {
  std::size_t dimension;
  std::size_t cells;
  BoundaryValues dirichlet;
  double source;
  Settings::Names regions;

  Settings::Names fixed_boundaries() const {
    const auto names = std::views::keys(dirichlet);
    return {names.begin(), names.end()};
  }

  fem::Equation equation() const {
    fem::Equation made{.mesh = fem::unit_box(cells, dimension)};
    made.source.assign(made.mesh.coordinates.rows(), source);
    made.fixed = fixed_nodes(made.mesh, dirichlet);
    made.fixed_boundaries = fixed_boundaries();
    return made;
  }
};

ProblemCase with_blocks(Settings& coefficient, Domain& domain) {
  const std::vector<std::size_t> blocks = read_blocks(coefficient, domain.cells, domain.dimension);
  const std::size_t regions =
      std::reduce(blocks.begin(), blocks.end(), std::size_t{1}, std::multiplies<>());
  const auto make = [domain, blocks](std::size_t planned_solves) {
    fem::Equation equation = domain.equation();
    equation.regions = fem::block_regions(equation.mesh, blocks);
    return fem::make_diffusion(std::move(equation), {.planned_solves = planned_solves});
  };
  for (std::size_t i = 1; i <= regions; ++i) domain.regions.push_back(std::format("D{}", i));
  return {.make = make, .distributions = std::vector(regions, read_coefficient_law(coefficient))};
}

ProblemCase with_field(Settings& coefficient, const Domain& domain) {
  const sampling::RandomField field = sampling::read_random_field(coefficient);
  const fem::LogField logarithm{
      .median = coefficient.real("median", 1, {.min = 1e-100, .max = 1e100}),
      .terms = field.terms,
      .modes = [field](const Matrix<double>& points) { return karhunen_loeve(field, points); }};
  const auto make = [domain, logarithm](std::size_t planned_solves) {
    return fem::make_diffusion(domain.equation(), logarithm, {.planned_solves = planned_solves});
  };
  return {.make = make, .distributions = std::vector(field.terms, sampling::standard_normal())};
}

std::vector<double> read_point(Settings& table, std::string_view key,
                               const std::optional<Settings::Reals>& fallback,
                               std::size_t dimension) {
  Settings::Reals point = table.reals(key, fallback, {.min = 0, .max = 1});
  require_one_for_each_axis(table, key, point.size(), dimension);
  return point;
}

QuantitySpec read_quantity(Settings& table, const Domain& domain) {
  using enum QuantitySpec::Kind;
  const std::string kind = table.choice("kind", required, {"flux", "point", "integral"});
  if (kind == "flux") {
    return {.kind = flux,
            .boundary = table.choice("boundary", required, domain.fixed_boundaries())};
  }
  if (kind == "point") {
    return {.kind = point, .point = read_point(table, "at", required, domain.dimension)};
  }
  QuantitySpec spec{
      .kind = integral,
      .min = read_point(table, "min", Settings::Reals(domain.dimension, 0), domain.dimension),
      .max = read_point(table, "max", Settings::Reals(domain.dimension, 1), domain.dimension)};
  if (!domain.regions.empty() && table.has("region")) {
    const std::string region = table.choice("region", required, domain.regions);
    spec.region = narrow<int>(std::ranges::find(domain.regions, region) - domain.regions.begin());
  }
  return spec;
}

}  // namespace

ProblemCase read_diffusion(Settings& problem) {
  problem.require("mesh");
  Settings& mesh = problem.table("mesh");
  const std::size_t dimension = mesh.count("dimension", 2, {2, 3});
  const std::size_t cells = mesh.count("cells", required, {1, dimension == 2 ? 4096U : 160U});
  Domain domain{.dimension = dimension,
                .cells = cells,
                .dirichlet = read_dirichlet(problem, fem::box_sides(dimension)),
                .source = problem.real("source", 0, squarable)};

  problem.require("coefficient");
  Settings& coefficient = problem.table("coefficient");
  const bool blocks =
      coefficient.choice("kind", "blocks", {"blocks", "lognormal-field"}) == "blocks";
  ProblemCase result = blocks ? with_blocks(coefficient, domain) : with_field(coefficient, domain);
  result.read_quantity = [domain](Settings& table) { return read_quantity(table, domain); };
  result.side = cells + 1;
  return result;
}

}  // namespace ensgen::experiment
