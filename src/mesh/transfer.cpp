#include "mesh/transfer.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/simplex.hpp"

namespace ensgen::mesh {

Quantity on_grid(const Mesh& mesh, std::size_t side) {
  const Box box = bounding_box(mesh.coordinates);
  const double step = box.extent() / to_real(side - 1);
  Quantity grid{.probes = side * side * (mesh.dimension() == 3 ? side : 1)};
  std::vector<bool> taken(grid.probes);
  std::vector<double> point(mesh.dimension());
  for (std::size_t cell = 0; cell < mesh.cells.rows(); ++cell) {
    // The grid's nodes in the cell's own box.
    std::array<std::size_t, 3> first{};
    std::array<std::size_t, 3> count{1, 1, 1};
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      const auto place = [&](int node) {
        return (mesh.coordinates(node, axis) - box.low[axis]) / step;
      };
      const auto [low, high] = std::ranges::minmax(mesh.cells.row(cell), {}, place);
      first[axis] = static_cast<std::size_t>(std::max(0.0, std::ceil(place(low) - 1e-9)));
      count[axis] = static_cast<std::size_t>(place(high) + 1e-9) + 1 - first[axis];
    }
    const Simplex simplex = measure(mesh, cell);
    for (std::size_t n = 0; n < count[0] * count[1] * count[2]; ++n) {
      std::size_t probe = 0;
      for (std::size_t axis = 0, rest = n, stride = 1; axis < point.size(); ++axis) {
        const std::size_t index = first[axis] + rest % count[axis];
        point[axis] = box.low[axis] + step * to_real(index);
        probe += stride * index;
        rest /= count[axis];
        stride *= side;
      }
      const auto hats = hats_at(mesh, cell, simplex, point);
      if (!hats || taken[probe]) continue;
      taken[probe] = true;
      for (std::size_t i = 0; i < mesh.cells.columns(); ++i) {
        grid.entries.push_back({probe, static_cast<std::size_t>(mesh.cells(cell, i)), (*hats)[i]});
      }
    }
  }
  return grid;
}

}  // namespace ensgen::mesh
