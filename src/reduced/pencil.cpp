#include "reduced/pencil.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "algebra/simd.hpp"

// A system is padded with zeros to whole tiles, and its last row is the right-hand side with the
// sign reversed. So the factorisation does the forward substitution as well.

namespace ensgen::reduced {
namespace {

constexpr std::size_t side = 4;  // of a tile
constexpr std::size_t area = side * side;

constexpr std::size_t padded(std::size_t count) { return (count + side - 1) / side * side; }

/// Where row i starts in a lower triangle of whole tiles.
constexpr std::size_t start_of(std::size_t i) {
  const std::size_t above = i / side;
  return area * above * (above + 1) / 2 + i % side * padded(i + 1);
}

/// Cholesky's method on as many systems as fit a register of `Width` bytes.
template <class T, std::size_t Width>
class Lanes {
 public:
  static void solve(const Matrix<T>& tiles, const Matrix<double>& weights,
                    Matrix<double>& solutions) {
    // Many terms overflow the cache, so several sets of lanes share each pass over them.
    const std::size_t size = padded(solutions.columns() + 1);
    std::vector<Lanes> sets;
    while (sets.size() < std::clamp<std::size_t>(weights.columns() / 64, 1, 8) &&
           sets.size() * count < weights.rows()) {
      sets.push_back(Lanes(size, weights.columns() + 1));
    }
    for (std::size_t first = 0; first < weights.rows(); first += sets.size() * count) {
      const std::size_t used = std::min(sets.size() * count, weights.rows() - first);
      for (std::size_t s = 0; s < used; ++s) {
        sets[s / count].set_weights(s % count, weights.row(first + s));
      }
      for (std::size_t left = 0, tile = 0; left < size; left += side) {
        for (std::size_t top = left; top < size; top += side, ++tile) {
          for (Lanes& lanes : sets) lanes.factorise_tile(tiles.row(tile), top, left);
        }
      }
      for (Lanes& lanes : sets) lanes.substitute_back();
      for (std::size_t s = 0; s < used; ++s) {
        sets[s / count].get_solution(s % count, solutions.row(first + s));
      }
    }
  }

 private:
  static constexpr std::size_t count = Width / sizeof(T);
  static constexpr std::size_t rows = Width == 64 ? 4 : 2;  // whose sums the registers can hold
  using Pack = algebra::Pack<T, Width>;

  Lanes(std::size_t size, std::size_t terms)
      : size_(size),
        terms_(terms),
        memory_((start_of(size) + terms) * count),
        factor_(reinterpret_cast<Pack*>(memory_.data())),
        weights_(row(size)) {}

  /// The diagonal holds its own reciprocal.
  Pack* row(std::size_t i) const { return factor_ + start_of(i); }

  /// Scaling the system keeps the weights' units out of the range of T.
  void set_weights(std::size_t lane, std::span<const double> weights) {
    const double scale = 1 / std::ranges::max(weights);
    for (std::size_t t = 0; t < weights.size(); ++t) {
      weights_[t][lane] = static_cast<T>(scale * weights[t]);
    }
    weights_[weights.size()][lane] = static_cast<T>(scale);
  }

  void get_solution(std::size_t lane, std::span<double> solution) const {
    const Pack* const found = row(size_ - 1);
    for (std::size_t i = 0; i < solution.size(); ++i) solution[i] = found[i][lane];
  }

  void factorise_tile(std::span<const T> entries, std::size_t top, std::size_t left) {
    for (std::size_t a = 0; a < side; a += rows) factorise_rows(&entries[a * side], top + a, left);
  }

  void factorise_rows(const T* entries, std::size_t top, std::size_t left) {
    Pack sums[rows * side] = {};  // NOLINT(*-avoid-c-arrays): std::array drops the attribute
    for (std::size_t t = 0; t < terms_; ++t) {
#pragma GCC unroll 16
      for (std::size_t e = 0; e < rows * side; ++e) sums[e] += entries[t * area + e] * weights_[t];
    }
    const Pack* const upper = row(left);
    const Pack* const lower = row(top);
    const std::size_t upper_stride = left + side;
    const std::size_t lower_stride = padded(top + 1);
    for (std::size_t k = 0; k < left; ++k) {
#pragma GCC unroll 16
      for (std::size_t e = 0; e < rows * side; ++e) {
        sums[e] -= lower[e / side * lower_stride + k] * upper[e % side * upper_stride + k];
      }
    }
#pragma GCC unroll 16
    for (std::size_t n = 0; n < rows * side; ++n) {
      const std::size_t a = n % rows;
      const std::size_t b = n / rows;
      if (top + a < left + b) continue;
      finish(row(top) + a * lower_stride + left, upper + b * upper_stride + left, b,
             sums[a * side + b]);
    }
  }

  /// Entry b of a row of a tile, given that tile's row b on the diagonal.
  static void finish(Pack* own, const Pack* pivot, std::size_t b, Pack& rest) {
    for (std::size_t c = 0; c < b; ++c) rest -= own[c] * pivot[c];
    if (own != pivot) {
      own[b] = rest * pivot[b];
      return;
    }
    Pack root;
    for (std::size_t lane = 0; lane < count; ++lane) root[lane] = std::sqrt(rest[lane]);
    own[b] = rest > std::numeric_limits<T>::min() ? 1 / root : Pack{};
  }

  /// Leaves the solutions in the last row.
  void substitute_back() {
    Pack* const right = row(size_ - 1);
    for (std::size_t i = size_ - 1; i-- > 0;) {
      const Pack* const column = row(i);
      const Pack value = right[i] = -right[i] * column[i];
      for (std::size_t j = 0; j < i; ++j) right[j] += value * column[j];
    }
  }

  std::size_t size_;
  std::size_t terms_;
  algebra::AlignedVector<T> memory_;  // Moving it keeps the two pointers valid.
  Pack* factor_;
  Pack* weights_;
};

}  // namespace

template <class T>
Pencil<T>::Pencil(LinearOperator& source, const Matrix<double>& vectors)
    : rank_(vectors.rows() - 1),
      tiles_(start_of(padded(rank_ + 1)) / area, (source.terms() + 1) * area) {
  const std::size_t size = padded(rank_ + 1);
  const auto store = [&](std::size_t term, const Matrix<double>& matrix) {
    for (std::size_t left = 0, tile = 0; left < size; left += side) {
      for (std::size_t top = left; top < size; top += side, ++tile) {
        for (std::size_t e = 0; e < area; ++e) {
          const std::size_t i = top + e / side;
          const std::size_t j = left + e % side;
          if (j >= rank_ || (i >= rank_ && i + 1 < size)) continue;
          tiles_(tile, term * area + e) = static_cast<T>(matrix(std::min(i, rank_), j));
        }
      }
    }
  };
  const std::vector<double> load = source.project(vectors, store);
  Matrix<double> from_load(rank_ + 1, rank_ + 1);
  std::ranges::transform(load, from_load.row(rank_).begin(), std::negate());
  store(source.terms(), from_load);
}

template <class T>
Matrix<double> Pencil<T>::solve(const Matrix<double>& weights) const {
  Matrix<double> solutions(weights.rows(), rank_);
  algebra::vectorised([&](auto width) { Lanes<T, width>::solve(tiles_, weights, solutions); });
  return solutions;
}

template class Pencil<float>;
template class Pencil<double>;

}  // namespace ensgen::reduced
