#pragma once

#include <functional>

#include "transport/patches.hpp"

namespace ensgen::transport {

/// Solves G* G u = f by a cosine transform along x and sweeps along y, or by Fourier transforms if
/// the grid is periodic. Short rows are transformed by a matrix product. T is float or double.
template <class T>
class Poisson {
 public:
  explicit Poisson(const Layout& layout);

  /// f in, and u out with its ghosts. The constant in u is arbitrary.
  void solve(Array<T>& values);

 private:
  bool is_short() const { return !layout_.periodic && layout_.columns * sizeof(T) <= 256; }

  /// Each returns the eigenvalue along x of each number in a row of the spectrum.
  std::vector<double> tabulate_cosines();
  std::vector<double> plan_transforms();

  template <std::size_t Bytes>
  void solve_short(Array<T>& values);
  template <std::size_t Bytes>
  void solve_between_walls(Array<T>& values);
  void solve_periodic(Array<T>& values);
  void copy_out(Array<T>& values) const;
  void turn(T sense);
  template <std::size_t Bytes>
  void sweep();

  Layout layout_;
  std::size_t real_stride_;
  std::size_t spectrum_stride_;
  Array<T> real_;
  Array<T> spectrum_;  // complex
  Array<T> factors_;   // for each number of the spectrum, 1 / pivot or 1 / eigenvalue
  Array<T> cosines_;   // of the angles that turn a Fourier transform into a cosine transform
  Array<T> sines_;
  Array<T> to_modes_;  // for short rows
  Array<T> to_cells_;
  std::function<void()> forward_;
  std::function<void()> backward_;
};

}  // namespace ensgen::transport
