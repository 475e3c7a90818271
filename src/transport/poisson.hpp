#pragma once

#include <functional>
#include <memory>

#include "transport/patches.hpp"

namespace ensgen::transport {

/// Solves G* G u = f by a cosine transform along x and sweeps along y, or by Fourier transforms if
/// the grid is periodic. T is float or double.
template <class T>
class Poisson {
 public:
  explicit Poisson(const Layout& layout);

  /// f in, and u out with its ghosts. The constant in u is arbitrary.
  void solve(Array<T>& values);

 private:
  void plan();
  void solve_between_walls(Array<T>& values);
  void solve_periodic(Array<T>& values);
  void sweep();

  Layout layout_;
  std::size_t real_stride_;
  std::size_t spectrum_stride_;
  Array<T> real_;
  Array<T> spectrum_;  // complex
  Array<T> factors_;   // for each number of the spectrum, 1 / pivot or 1 / eigenvalue
  Array<T> cosines_;   // of the angles that turn a Fourier transform into a cosine transform
  Array<T> sines_;
  std::function<void()> forward_;
  std::function<void()> backward_;
};

}  // namespace ensgen::transport
