#include "transport/stencil.hpp"

namespace ensgen::transport {
namespace {

constexpr std::size_t lanes = algebra::widest_register / sizeof(double);

/// With A_j within row j and B_j from it to the next, both tridiagonal, it keeps the inverse X_j of
/// each Schur complement A_j - B' X B.
class BlockSolver final : public StencilSolver {
 public:
  explicit BlockSolver(const Layout& layout)
      : layout_(layout),
        n_(layout.columns),
        height_(n_ + n_ % 2),
        width_((n_ + lanes - 1) / lanes * lanes),
        inverses_(layout.rows * height_ * width_),
        product_(n_ * width_ + 2 * lanes),
        lines_(2 * width_),
        image_(width_ + 2 * lanes),
        identity_(height_ * width_) {
    for (std::size_t i = 0; i < height_; ++i) identity_[i * width_ + i] = 1;
  }

  bool factorise(const Array<double>& stencil) override {
    stencil_ = stencil.data();
    return vectorised([this](auto bytes) {
      for (std::size_t j = 0; j < layout_.rows; ++j) {
        form_complement(j);
        if (!invert<bytes>(inverse(j))) return false;
      }
      return true;
    });
  }

  void solve(Array<double>& values) override {
    vectorised([&](auto bytes) {
      const double* const image = &image_[lanes];
      for (std::size_t j = 0; j + 1 < layout_.rows; ++j) {
        apply_inverse<bytes>(j, &values[layout_.cell(j, 0)]);
        const Coupling b = coupling(j);
        each(n_, [=, next = &values[layout_.cell(j + 1, 0)]](std::size_t i) {
          next[i] -= (b.right - 1)[i] * (image - 1)[i] + b.above[i] * image[i] +
                     b.left[i + 1] * image[i + 1];
        });
      }
      for (std::size_t j = layout_.rows; j-- > 0;) {
        double* const row = &values[layout_.cell(j, 0)];
        apply_inverse<bytes>(j, row);
        std::copy_n(image, n_, row);
        if (j == 0) break;
        const Coupling b = coupling(j - 1);
        each(n_, [=, before = row - layout_.stride()](std::size_t i) {
          before[i] -=
              b.left[i] * (image - 1)[i] + b.above[i] * image[i] + b.right[i] * image[i + 1];
        });
      }
    });
  }

 private:
  /// From each cell of a row to the next row. They are zero beyond the walls.
  struct Coupling {
    const double* left;
    const double* above;
    const double* right;
  };

  const double* entries(std::size_t neighbour, std::size_t j) const {
    return stencil_ + neighbour * layout_.size() + layout_.cell(j, 0);
  }
  Coupling coupling(std::size_t j) const { return {entries(2, j), entries(3, j), entries(4, j)}; }
  double* inverse(std::size_t j) { return &inverses_[j * height_ * width_]; }

  void form_complement(std::size_t j) {
    const std::size_t width = width_;
    double* const block = inverse(j);
    if (j == 0) {
      std::fill_n(block, n_ * width, 0);
    } else {
      const Coupling b = coupling(j - 1);
      double* const product = &product_[lanes];
      for (std::size_t r = 0; r < n_; ++r) {
        const double* const x = inverse(j - 1) + r * width;
        each(width, [=, from_left = r > 0 ? b.right[r - 1] : 0, from_below = b.above[r],
                     from_right = b.left[r + 1], before = x - (r > 0 ? width : 0),
                     after = x + (r + 1 < n_ ? width : 0)](std::size_t i) {
          product[r * width + i] =
              from_left * before[i] + from_below * x[i] + from_right * after[i];
        });
      }
      for (std::size_t r = 0; r < n_; ++r) {
        each(width, [=, y = product + r * width](std::size_t i) {
          block[r * width + i] =
              -((y - 1)[i] * (b.right - 1)[i] + y[i] * b.above[i] + y[i + 1] * b.left[i + 1]);
        });
        std::fill(block + r * width + n_, block + (r + 1) * width, 0);
      }
    }
    for (std::size_t r = 0; r < n_; ++r) {
      block[r * width + r] += entries(0, j)[r];
      if (r + 1 == n_) break;
      block[r * width + r + 1] += entries(1, j)[r];
      block[(r + 1) * width + r] += entries(1, j)[r];
    }
  }

  /// Goodnight's sweep keeps the block symmetric, and leaves minus its inverse. It takes two pivots
  /// a pass, which halves the stores.
  template <std::size_t Bytes>
  bool invert(double* block) {
    using Pack = algebra::Pack<double, Bytes>;
    const std::size_t packs = width_ * sizeof(double) / Bytes;
    Pack* const rows = reinterpret_cast<Pack*>(block);
    Pack* const lines = reinterpret_cast<Pack*>(lines_.data());
    const double* const first = lines_.data();
    const double* const second = first + width_;
    const std::size_t n = height_;
    if (n > n_) std::copy_n(&identity_[n_ * width_], width_, block + n_ * width_);
    for (std::size_t p = 0; p < n; p += 2) {
      for (std::size_t c = 0; c < 2 * packs; ++c) lines[c] = rows[p * packs + c];
      const double a = block[p * width_ + p];
      const double b = block[p * width_ + p + 1];
      const double d = block[(p + 1) * width_ + p + 1];
      const double reciprocal = 1 / (a * d - b * b);
      if (!std::isfinite(reciprocal) || reciprocal <= 0 || a <= 0) return false;
      const Pack* const units = reinterpret_cast<const Pack*>(&identity_[p * width_]);
      for (std::size_t c = 0; c < packs; ++c) {
        const Pack keep = 1 - units[c] - units[packs + c];
        const Pack x = lines[c] * keep - units[c];
        const Pack y = lines[packs + c] * keep - units[packs + c];
        const Pack upper = reciprocal * (d * x - b * y);
        const Pack lower = reciprocal * (a * y - b * x);
#pragma GCC unroll 2
        for (std::size_t r = 0; r < n; ++r) {
          rows[r * packs + c] = rows[r * packs + c] * keep - first[r] * upper - second[r] * lower;
        }
        rows[p * packs + c] = upper;
        rows[(p + 1) * packs + c] = lower;
      }
    }
    for (std::size_t e = 0; e < n * packs; ++e) rows[e] = -rows[e];
    return true;
  }

  /// Into the image.
  template <std::size_t Bytes>
  void apply_inverse(std::size_t j, const double* right) {
    using Pack = algebra::Pack<double, Bytes>;
    const std::size_t packs = width_ * sizeof(double) / Bytes;
    const Pack* const rows = reinterpret_cast<const Pack*>(inverse(j));
    for (std::size_t c = 0; c < packs; ++c) {
      Pack sum{};
      for (std::size_t r = 0; r < n_; ++r) sum += right[r] * rows[r * packs + c];
      reinterpret_cast<Pack*>(&image_[lanes])[c] = sum;
    }
  }

  Layout layout_;
  std::size_t n_;
  std::size_t height_;  // of a block, which the identity pads to an even number
  std::size_t width_;   // of a block's row, which zeros pad to whole registers
  const double* stencil_ = nullptr;
  Array<double> inverses_;
  Array<double> product_;  // B' X, between margins of zeros
  Array<double> lines_;
  Array<double> image_;  // between margins of zeros
  Array<double> identity_;
};

}  // namespace

std::unique_ptr<StencilSolver> block_solver(const Layout& layout) {
  return std::make_unique<BlockSolver>(layout);
}

}  // namespace ensgen::transport
