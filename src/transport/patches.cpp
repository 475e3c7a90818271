#include "transport/patches.hpp"

namespace ensgen::transport {

void Layout::spread(const Matrix<double>& values, Array<double>& u) const {
  if (values.rows() != rows || values.columns() != columns) {
    throw std::length_error("a grid of another shape than its solver's");
  }
  for (std::size_t row = 0; row < rows; ++row) std::ranges::copy(values.row(row), &u[cell(row, 0)]);
}

Matrix<double> Layout::gather(const Array<double>& u) const {
  Matrix<double> values(rows, columns);
  for (std::size_t row = 0; row < rows; ++row) values.set_row(row, {&u[cell(row, 0)], columns});
  return values;
}

template <class T>
Array<T> patch_weights(const Layout& layout) {
  Array<T> weights(layout.size());
  const auto share = [](std::size_t i, std::size_t last) { return i == 0 || i == last ? 0.5 : 1; };
  for (std::size_t j = 0; j <= layout.rows; ++j) {
    for (std::size_t i = 0; i <= layout.columns; ++i) {
      weights[j * layout.stride() + i] =
          static_cast<T>(share(j, layout.rows) * share(i, layout.columns));
    }
  }
  return weights;
}
template Array<float> patch_weights(const Layout&);
template Array<double> patch_weights(const Layout&);

}  // namespace ensgen::transport
