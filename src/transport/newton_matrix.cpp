#include "transport/newton_matrix.hpp"

#include "core/error.hpp"

namespace ensgen::transport {
namespace {

/// A patch's cells are numbered 0 and 1 below, and 2 and 3 above.
constexpr std::array<std::array<int, 2>, 10> pairs{
    {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {0, 1}, {2, 3}, {0, 2}, {1, 3}, {0, 3}, {1, 2}}};

/// The column of G for that cell.
Triple<double> column_of(int cell, Triple<double> scale) {
  const double x = cell % 2 == 0 ? -1 : 1;
  const double y = cell < 2 ? -1 : 1;
  return {x * scale.x, y * scale.y, x * y * scale.twist};
}

/// The neighbour's number, and the cell whose array entry couples the pair.
std::pair<std::size_t, std::size_t> place_of(const Layout& layout, int j, int i,
                                             std::array<int, 2> pair) {
  const std::array extent{narrow<int>(layout.rows), narrow<int>(layout.columns)};
  const auto position = [&](int cell) {
    std::array at{j - 1 + cell / 2, i - 1 + cell % 2};
    for (int axis = 0; axis < 2 && !layout.periodic; ++axis) {
      at[axis] = std::clamp(at[axis], 0, extent[axis] - 1);
    }
    return at;
  };
  const auto [from, to] = std::minmax({position(pair[0]), position(pair[1])});
  const std::array step{to[0] - from[0], to[1] - from[1]};
  return {std::ranges::find(neighbours, step) - neighbours.begin(),
          layout.cell((from[0] + extent[0]) % extent[0], (from[1] + extent[1]) % extent[1])};
}

}  // namespace

NewtonMatrix::NewtonMatrix(const Layout& layout, double tolerance)
    : layout_(layout),
      places_(pairs.size() * layout.length()),
      multiplicity_(places_.size(), 1),
      entries_(layout.length()),
      stencil_(neighbours.size() * layout.size()),
      solver_(!layout.periodic && layout.columns <= 64 && tolerance >= 1e-5
                  ? block_solver(layout)
                  : sparse_solver(layout)) {
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    for (int j = 0; std::cmp_less_equal(j, layout.rows); ++j) {
      for (int i = 0; std::cmp_less_equal(i, layout.columns); ++i) {
        const std::size_t entry = k * layout.length() + j * layout.stride() + i;
        const auto [neighbour, cell] = place_of(layout, j, i, pairs[k]);
        places_[entry] = narrow<std::uint32_t>(neighbour * layout.size() + cell);
        if (neighbour == 0 && pairs[k][0] != pairs[k][1]) multiplicity_[entry] = 2;
      }
    }
  }
}

bool NewtonMatrix::factorise(const Array<double>& weights, const Array<double>& e,
                             const Triples<double>& v) {
  const std::size_t length = layout_.length();
  const Triple<double> scale = Differences<double>(layout_).scale;
  std::ranges::fill(stencil_, 0);
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    vectorised([&, a = column_of(pairs[k][0], scale), b = column_of(pairs[k][1], scale),
                times = &multiplicity_[k * length]](auto) {
      each(length, [&](std::size_t p) {
        entries_[p] = times[p] * weights[p] * e[p] * (dot(a, b) + 2 * dot(a, v[p]) * dot(b, v[p]));
      });
    });
    for (std::size_t p = 0; p < length; ++p) stencil_[places_[k * length + p]] += entries_[p];
  }
  // Constants are the null space, and the best-held cell pins them.
  *std::ranges::max_element(std::span(stencil_).first(layout_.size())) *= 2;
  return solver_->factorise(stencil_);
}

void NewtonMatrix::solve(Array<double>& values) {
  solver_->solve(values);
  layout_.fill_ghosts(values);
}

}  // namespace ensgen::transport
