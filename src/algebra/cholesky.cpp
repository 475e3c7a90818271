#include "algebra/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace ensgen::algebra {
namespace {

/// A matrix in panels, whose columns are padded to whole tiles. A tile is three registers high, and
/// as wide as one has lanes.
template <std::size_t Bytes>
class Panels {
 public:
  static constexpr std::size_t lanes = Bytes / sizeof(double);
  static constexpr std::size_t height = 3 * lanes;
  using Register = Pack<double, Bytes>;
  using Tile = Register[3 * lanes];  // NOLINT(*-avoid-c-arrays): std::array drops the attribute

  static std::size_t index(std::size_t row, std::size_t column, std::size_t columns) {
    return (row / height * padded(columns) + column) * height + row % height;
  }

  /// The transpose of `source`, or of just its upper triangle.
  Panels(AlignedVector<double>& memory, const Matrix<double>& source, bool triangle)
      : columns_(source.rows()) {
    memory.resize(padded(source.columns()) * padded(columns_));
    values_ = memory.data();
    for (std::size_t top = 0; top < source.columns(); top += height) {
      const std::size_t used = std::min(height, source.columns() - top);
      const std::size_t end = triangle ? top + height : padded(columns_);
      std::fill(at(top, 0), at(top, end), 0);
      for (std::size_t k = 0; k < std::min(end, columns_); ++k) {
        each(used, [from = &source(k, top), to = at(top, k)](std::size_t r) { to[r] = from[r]; });
      }
    }
  }

  Panels(AlignedVector<double>& memory, std::size_t columns)
      : columns_(columns), values_(memory.data()) {}

  double* at(std::size_t row, std::size_t column) const {
    return values_ + index(row, column, columns_);
  }

  /// Subtracts the products of a panel's rows with `lanes` rows of `other`, over the first columns.
  void subtract(Tile& tile, std::size_t top, const Panels& other, std::size_t first_row,
                std::size_t columns) const {
    const auto* const ours = reinterpret_cast<const Register*>(at(top, 0));
    const double* const theirs = other.at(first_row, 0);
    for (std::size_t k = 0; k < columns; ++k) {
#pragma GCC unroll 24
      for (std::size_t e = 0; e < 3 * lanes; ++e) {
        tile[e] -= ours[3 * k + e % 3] * theirs[k * height + e / 3];
      }
    }
  }

  /// Forward substitution on a panel's rows, up to the column `end`. `reciprocal(j)` is asked for
  /// once column j lacks only that factor.
  template <class Reciprocal>
  void substitute(std::size_t top, std::size_t end, const Panels& factor,
                  const Reciprocal& reciprocal) const {
    for (std::size_t left = 0; left < end; left += lanes) {
      auto* const stored = reinterpret_cast<Register*>(at(top, left));
      Tile tile;
#pragma GCC unroll 24
      for (std::size_t e = 0; e < 3 * lanes; ++e) tile[e] = stored[e];
      subtract(tile, top, factor, left, left);
#pragma GCC unroll 24
      for (std::size_t e = 0; e < 3 * lanes; ++e) stored[e] = tile[e];

      const double* const diagonal = factor.at(left, left);
      for (std::size_t b = 0; b < std::min(lanes, end - left); ++b) {
        const double scale = reciprocal(left + b);
        for (std::size_t a = 0; a < 3; ++a) stored[3 * b + a] *= scale;
        for (std::size_t e = 3 * b + 3; e < 3 * lanes; ++e) {
          stored[e] -= stored[3 * b + e % 3] * diagonal[b * height + e / 3];
        }
      }
    }
  }

 private:
  static std::size_t padded(std::size_t count) { return (count + height - 1) / height * height; }

  std::size_t columns_;
  double* values_;
};

}  // namespace

bool Cholesky::factorise(const Matrix<double>& symmetric) {
  size_ = symmetric.rows();
  reciprocals_.resize(size_);
  vectorised([&](auto bytes) {
    const Panels<bytes> l(factor_, symmetric, true);
    for (std::size_t top = 0; top < size_; top += l.height) {
      l.substitute(top, std::min(size_, top + l.height), l, [&](std::size_t j) {
        if (j >= top) reciprocals_[j] = 1 / std::sqrt(*l.at(j, j));
        return reciprocals_[j];
      });
    }
  });
  return std::ranges::all_of(reciprocals_, [](double value) { return std::isnormal(value); });
}

std::vector<double> Cholesky::solve(std::vector<double> right) const {
  vectorised([&](auto bytes) {
    using L = Panels<bytes>;
    // The entries of column k in the panel from `top`, below the diagonal.
    const auto below = [&](std::size_t top, std::size_t k) {
      const std::size_t first = std::max(top, k + 1);
      const std::size_t end = std::min(size_, top + L::height);
      return std::tuple(&factor_[L::index(top, k, size_)] + (first - top), right.data() + first,
                        end - first);
    };
    for (std::size_t k = 0; k < size_; ++k) {
      const double value = right[k] *= reciprocals_[k];
      for (std::size_t top = k / L::height * L::height; top < size_; top += L::height) {
        const auto [column, x, count] = below(top, k);
        each(count, [value, l = column, y = x](std::size_t i) { y[i] -= value * l[i]; });
      }
    }
    for (std::size_t k = size_; k-- > 0;) {
      double sum = 0;
      for (std::size_t top = k / L::height * L::height; top < size_; top += L::height) {
        const auto [column, x, count] = below(top, k);
        sum += sum_of(count, [l = column, y = x](std::size_t i) { return l[i] * y[i]; });
      }
      right[k] = (right[k] - sum) * reciprocals_[k];
    }
  });
  return right;
}

Matrix<double> Cholesky::inverse_form(const Matrix<double>& b) {
  const std::size_t count = b.columns();
  Matrix<double> form(count, count);
  vectorised([&](auto bytes) {
    using P = Panels<bytes>;
    const P l(factor_, size_);
    const P x(solved_, b, false);
    for (std::size_t top = 0; top < count; top += P::height) {
      x.substitute(top, size_, l, [&](std::size_t j) { return reciprocals_[j]; });
      const std::size_t end = std::min(count, top + P::height);
      for (std::size_t left = 0; left < end; left += P::lanes) {
        typename P::Tile tile = {};
        x.subtract(tile, top, x, left, size_);
        const auto* const sums = reinterpret_cast<const double*>(tile);
        for (std::size_t j = left; j < std::min(end, left + P::lanes); ++j) {
          for (std::size_t i = top; i < end; ++i) {
            form(i, j) = form(j, i) = -sums[(j - left) * P::height + i - top];
          }
        }
      }
    }
  });
  return form;
}

}  // namespace ensgen::algebra
