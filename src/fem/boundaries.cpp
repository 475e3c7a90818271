#include "fem/boundaries.hpp"

#include <algorithm>
#include <set>

#include "core/format.hpp"
#include "mesh/topology.hpp"

namespace ensgen::fem {
namespace {

using Kind = Condition::Kind;

/// Which conditions apply to each facet, line or point.
class Coverage {
 public:
  Coverage(const Mesh& mesh, std::span<const Condition> conditions) {
    for (const Condition& each : conditions) simplices_.push_back(mesh.simplices_on(each.boundary));
    for (std::size_t k = 0; k < conditions.size(); ++k) {
      for (const Corners& simplex : simplices_[k]) on_[simplex].push_back(k);
    }
    for (const auto& [simplex, all] : on_) {
      if (!mesh.periodic.empty()) nodes_.insert(simplex.begin(), simplex.end());
      for (const std::size_t a : all) {
        for (const std::size_t b : all) ++shared_[{a, b}];
      }
    }
    for (auto& [simplex, all] : on_) {
      const std::vector<std::size_t> before = all;
      std::erase_if(all, [&](std::size_t a) {
        return std::ranges::any_of(
            before, [&](std::size_t b) { return is_within(b, a) && !is_within(a, b); });
      });
      for (const std::size_t k : all) {
        if (k != all[0]) require_agreement(conditions[all[0]], conditions[k], mesh, simplex);
      }
    }
  }

  bool covers(const Corners& simplex) const { return on_.contains(simplex); }

  bool touches_all(std::span<const int> nodes) const {
    return std::ranges::all_of(nodes, [&](int node) { return nodes_.contains(node); });
  }

  bool is_within(std::size_t inner, std::size_t outer) const {
    const auto found = shared_.find({inner, outer});
    return found != shared_.end() && found->second == simplices_[inner].size();
  }

  /// Where the condition applies. With `once`, only where it is the first that does.
  std::vector<Corners> of(std::size_t k, bool once) const {
    std::vector<Corners> own = simplices_[k];
    std::erase_if(own, [&](const Corners& simplex) {
      const std::vector<std::size_t>& all = on_.at(simplex);
      return once ? all.front() != k : !std::ranges::contains(all, k);
    });
    return own;
  }

 private:
  static void require_agreement(const Condition& a, const Condition& b, const Mesh& mesh,
                                const Corners& simplex) {
    if (a.kind == b.kind && a.number && a.number == b.number) return;
    throw input_error(
        "the boundaries `{}` and `{}` overlap at {}, with different conditions, and neither lies "
        "within the other; give the part that they share a group and a condition of its own",
        a.boundary, b.boundary, mesh::describe_point(mesh.coordinates.row(simplex[0])));
  }

  std::vector<std::vector<Corners>> simplices_;
  std::map<Corners, std::vector<std::size_t>> on_;
  std::set<int> nodes_;  // of those, in a periodic mesh
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> shared_;  // simplices, by pair
};

/// For each node, the lowest one that it is joined to.
std::vector<int> join_periodic_sides(const Mesh& mesh, const Coverage& coverage) {
  const std::size_t size = mesh.dimension();
  std::vector<std::pair<int, int>> pairs;
  for (std::span<const int> rest = mesh.periodic; !rest.empty(); rest = rest.subspan(2 * size)) {
    const std::array sides{rest.first(size), rest.subspan(size, size)};
    const bool covered = coverage.covers(mesh::sorted_corners(sides[0]));
    // A facet's periodic image is not itself a facet if the opposite side is triangulated along
    // other diagonals. Its nodes are then tested instead.
    if (covered ? !coverage.touches_all(sides[1])
                : coverage.covers(mesh::sorted_corners(sides[1]))) {
      throw input_error(
          "the mesh is periodic, but only its side at {} has a condition, and not its image at {}; "
          "give both one, or neither to join them, or set `problem.mesh.periodic = false`",
          mesh::describe_point(mesh.coordinates.row(sides[covered ? 0 : 1][0])),
          mesh::describe_point(mesh.coordinates.row(sides[covered ? 1 : 0][0])));
    }
    for (std::size_t k = 0; !covered && k < size; ++k) pairs.emplace_back(sides[0][k], sides[1][k]);
  }
  return pairs.empty() ? std::vector<int>() : mesh::classes_of(mesh.coordinates.rows(), pairs);
}

/// The conditions that give each Dirichlet node its value.
std::map<int, std::set<std::size_t>> values_at_nodes(std::span<const Condition> conditions,
                                                     const Coverage& coverage,
                                                     const Equation& equation) {
  // By the node's first image, and then by the corners of the simplex.
  std::map<int, std::map<std::size_t, std::set<std::size_t>>> found;
  for (std::size_t k = 0; k < conditions.size(); ++k) {
    if (conditions[k].kind != Kind::value) continue;
    for (const Corners& simplex : coverage.of(k, false)) {
      for (const int node : mesh::nodes_of(simplex))
        found[equation.image_of(node)][mesh::nodes_of(simplex).size()].insert(k);
    }
  }
  std::map<int, std::set<std::size_t>> at_nodes;
  for (int node = 0; std::cmp_less(node, equation.mesh.coordinates.rows()); ++node) {
    if (const auto own = found.find(equation.image_of(node)); own != found.end())
      at_nodes[node] = own->second.begin()->second;
  }
  return at_nodes;
}

}  // namespace

void impose(std::span<const Condition> conditions, Equation& equation) {
  const Coverage coverage(equation.mesh, conditions);
  equation.images = join_periodic_sides(equation.mesh, coverage);
  const auto values = values_at_nodes(conditions, coverage, equation);
  Forcing& constant = equation.forcing_for(false);
  for (const auto& [node, own] : values) constant.fixed[node] = 0;

  for (std::size_t k = 0; k < conditions.size(); ++k) {
    const auto& [kind, boundary, number] = conditions[k];
    Forcing& forcing = equation.forcing_for(!number);
    if (kind == Kind::outflow) {
      forcing.add_outflow(equation.mesh, coverage.of(k, true), number.value_or(1));
      continue;
    }
    std::map<int, double>& outlet = equation.outlets[boundary];
    for (const auto& [node, own] : values) {
      const auto count = to_real(own.size());
      if (own.contains(k)) forcing.fixed[node] += number.value_or(1) / count;
      const auto within = [&](std::size_t other) { return coverage.is_within(other, k); };
      if (const auto shares = std::ranges::count_if(own, within); shares > 0)
        outlet[node] = to_real(shares) / count;
    }
  }
}

}  // namespace ensgen::fem
