#include "transport/poisson.hpp"

#include <fftw3.h>

#include <array>
#include <numbers>

#include "core/error.hpp"

// FFTW's own cosine transforms do not use vector registers. So a row is reordered, with its even
// cells forwards and its odd cells backwards, and goes through a real Fourier transform (Makhoul's
// method). After a turn, entry k then has cosine k as its real part and cosine n - k as its
// imaginary part, and the sweeps take them in that order.

namespace ensgen::transport {
namespace {

using std::numbers::pi;

template <class T>
struct Fftw;

template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  static constexpr auto forward = fftwf_plan_many_dft_r2c;
  static constexpr auto backward = fftwf_plan_many_dft_c2r;
  static constexpr auto execute = fftwf_execute;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  static constexpr auto forward = fftw_plan_many_dft_r2c;
  static constexpr auto backward = fftw_plan_many_dft_c2r;
  static constexpr auto execute = fftw_execute;
  static constexpr auto destroy = fftw_destroy_plan;
};

template <class T, class Plan>
std::function<void()> owning(Plan* plan) {
  if (plan == nullptr) throw std::runtime_error("FFTW cannot plan the transform");
  return [kept = std::shared_ptr<Plan>(plan, Fftw<T>::destroy)] { Fftw<T>::execute(kept.get()); };
}

std::size_t multiple_of(std::size_t unit, std::size_t count) {
  return (count + unit - 1) / unit * unit;
}

/// The first `inner` numbers of each row of `in`, times a matrix whose rows are as wide as those of
/// `out`: a whole number of pairs of registers.
template <std::size_t Bytes, class T>
void multiply_rows(const T* in, std::size_t in_stride, std::size_t rows, std::size_t inner,
                   const Array<T>& matrix, Array<T>& out) {
  using Pack = algebra::Pack<T, Bytes>;
  constexpr std::size_t together = 4;
  const std::size_t packs = matrix.size() / inner * sizeof(T) / Bytes;
  const auto* const weights = reinterpret_cast<const Pack*>(matrix.data());
  auto* const results = reinterpret_cast<Pack*>(out.data());
  for (std::size_t top = 0; top < rows; top += together) {
    const auto row = [&](std::size_t e) { return std::min(top + e / 2, rows - 1); };
    for (std::size_t c = 0; c < packs; c += 2) {
      Pack sums[2 * together] = {};  // NOLINT(*-avoid-c-arrays): std::array drops the attribute
      for (std::size_t i = 0; i < inner; ++i) {
#pragma GCC unroll 8
        for (std::size_t e = 0; e < 2 * together; ++e) {
          sums[e] += in[row(e) * in_stride + i] * weights[i * packs + c + e % 2];
        }
      }
#pragma GCC unroll 8
      for (std::size_t e = 0; e < 2 * together; ++e) results[row(e) * packs + c + e % 2] = sums[e];
    }
  }
}

/// Of the second difference on `cells` cells of the unit interval.
double eigenvalue(std::size_t half_waves, std::size_t cells) {
  const auto n = to_real(cells);
  return std::pow(2 * n * std::sin(pi * to_real(half_waves) / (2 * n)), 2);
}

}  // namespace

template <class T>
Poisson<T>::Poisson(const Layout& layout)
    : layout_(layout),
      real_stride_(multiple_of(128 / sizeof(T), layout.columns)),
      spectrum_stride_(is_short() ? real_stride_ : multiple_of(16, layout.columns / 2 * 2 + 2)),
      real_(layout.rows * real_stride_),
      spectrum_(layout.rows * spectrum_stride_),
      factors_(layout.rows * spectrum_stride_),
      cosines_(spectrum_stride_),
      sines_(spectrum_stride_) {
  const auto [rows, columns, periodic] = layout;
  const std::vector<double> along_x = is_short() ? tabulate_cosines() : plan_transforms();
  std::vector<double> factors(along_x.size());
  for (std::size_t j = 0; j < rows; ++j) {
    const double along_y = eigenvalue(2 * j, rows);
    const double adjacent = j == 0 || j + 1 == rows ? 1 : 2;
    for (std::size_t e = 0; e < factors.size(); ++e) {
      const double pivot = periodic ? (along_x[e] + along_y) * to_real(layout.cells())
                                    : along_x[e] / to_real(rows * rows) + adjacent - factors[e];
      factors[e] = pivot > 0 ? 1 / pivot : 0;  // A zero pins the constant.
      factors_[j * spectrum_stride_ + e] = static_cast<T>(factors[e]);
    }
  }
}

template <class T>
std::vector<double> Poisson<T>::tabulate_cosines() {
  const std::size_t n = layout_.columns;
  std::vector<double> wave(4 * n);
  for (std::size_t q = 0; q < wave.size(); ++q) {
    wave[q] = std::cos(pi * to_real(q) / to_real(2 * n));
  }
  to_modes_.resize(n * real_stride_);
  to_cells_.resize(n * real_stride_);
  std::vector<double> along_x;
  for (std::size_t k = 0; k < n; ++k) {
    const double scale = (k == 0 ? 1 : 2) / to_real(n * layout_.rows * layout_.rows);
    for (std::size_t i = 0; i < n; ++i) {
      const double value = wave[k * (2 * i + 1) % wave.size()];
      to_modes_[i * real_stride_ + k] = static_cast<T>(scale * value);
      to_cells_[k * real_stride_ + i] = static_cast<T>(value);
    }
    along_x.push_back(eigenvalue(k, n));
  }
  return along_x;
}

/// Plans are estimated rather than timed, so that results repeat.
template <class T>
std::vector<double> Poisson<T>::plan_transforms() {
  const std::size_t columns = layout_.columns;
  std::vector<double> along_x;
  for (std::size_t e = 0; e / 2 <= columns / 2; ++e) {
    const std::size_t k = e / 2;
    const std::size_t cosine = e % 2 == 0 ? k : columns - k;
    along_x.push_back(eigenvalue(layout_.periodic ? 2 * k : cosine, columns));
    const double angle = pi * to_real(k) / to_real(2 * columns);
    cosines_[e] = static_cast<T>(std::cos(angle));
    sines_[e] = static_cast<T>(e % 2 == 0 ? std::sin(angle) : -std::sin(angle));
  }

  const int rows = narrow<int>(layout_.rows);
  const std::array shape{rows, narrow<int>(layout_.columns)};
  const std::array reals{rows, narrow<int>(real_stride_)};
  const std::array waves{rows, narrow<int>(spectrum_stride_ / 2)};
  const int skip = layout_.periodic ? 0 : 1;  // Between walls, each row is a transform of its own.
  const int count = layout_.periodic ? 1 : rows;
  auto* const spectrum = reinterpret_cast<Fftw<T>::Complex*>(spectrum_.data());
  forward_ =
      owning<T>(Fftw<T>::forward(2 - skip, &shape[skip], count, real_.data(), &reals[skip], 1,
                                 reals[1], spectrum, &waves[skip], 1, waves[1], FFTW_ESTIMATE));
  backward_ = owning<T>(Fftw<T>::backward(2 - skip, &shape[skip], count, spectrum, &waves[skip], 1,
                                          waves[1], real_.data(), &reals[skip], 1, reals[1],
                                          FFTW_ESTIMATE));
  return along_x;
}

template <class T>
void Poisson<T>::solve(Array<T>& values) {
  vectorised([&](auto bytes) {
    if (is_short()) {
      solve_short<bytes>(values);
    } else if (layout_.periodic) {
      solve_periodic(values);
    } else {
      solve_between_walls<bytes>(values);
    }
  });
  layout_.fill_ghosts(values);
}

template <class T>
template <std::size_t Bytes>
void Poisson<T>::solve_short(Array<T>& values) {
  const auto [rows, columns, periodic] = layout_;
  multiply_rows<Bytes>(&values[layout_.cell(0, 0)], layout_.stride(), rows, columns, to_modes_,
                       spectrum_);
  sweep<Bytes>();
  multiply_rows<Bytes>(spectrum_.data(), spectrum_stride_, rows, columns, to_cells_, real_);
  copy_out(values);
}

template <class T>
void Poisson<T>::copy_out(Array<T>& values) const {
  for (std::size_t j = 0; j < layout_.rows; ++j) {
    each(layout_.columns, [from = &real_[j * real_stride_],
                           to = &values[layout_.cell(j, 0)]](std::size_t i) { to[i] = from[i]; });
  }
}

template <class T>
void Poisson<T>::solve_periodic(Array<T>& values) {
  for (std::size_t j = 0; j < layout_.rows; ++j) {
    std::copy_n(&values[layout_.cell(j, 0)], layout_.columns, &real_[j * real_stride_]);
  }
  forward_();
  each(factors_.size(), [&](std::size_t e) { spectrum_[e] *= factors_[e]; });
  backward_();
  copy_out(values);
}

template <class T>
template <std::size_t Bytes>
void Poisson<T>::solve_between_walls(Array<T>& values) {
  const std::size_t n = layout_.columns;
  const T scale = 1 / static_cast<T>(n * layout_.rows * layout_.rows);
  for (std::size_t j = 0; j < layout_.rows; ++j) {
    const T* const cells = &values[layout_.cell(j, 0)];
    T* const row = &real_[j * real_stride_];
    each(n / 2, [=](std::size_t i) {
      row[i] = scale * cells[2 * i];
      row[n - 1 - i] = scale * cells[2 * i + 1];
    });
    if (n % 2 == 1) row[n / 2] = scale * cells[n - 1];
  }
  forward_();
  turn(1);
  sweep<Bytes>();
  turn(-1);
  backward_();
  for (std::size_t j = 0; j < layout_.rows; ++j) {
    T* const cells = &values[layout_.cell(j, 0)];
    const T* const row = &real_[j * real_stride_];
    each(n / 2, [=](std::size_t i) {
      cells[2 * i] = row[i];
      cells[2 * i + 1] = row[n - 1 - i];
    });
    if (n % 2 == 1) cells[n - 1] = row[n / 2];
  }
}

template <class T>
void Poisson<T>::turn(T sense) {
  for (std::size_t j = 0; j < layout_.rows; ++j) {
    each(spectrum_stride_ / 2, [sense, c = cosines_.data(), s = sines_.data(),
                                row = &spectrum_[j * spectrum_stride_]](std::size_t k) {
      const std::size_t a = 2 * k;
      const std::size_t b = a + 1;
      const T first = c[a] * row[a] + sense * s[a] * row[b];
      const T second = c[b] * row[b] + sense * s[b] * row[a];
      row[a] = first;
      row[b] = second;
    });
  }
}

/// Thomas's algorithm, for every mode at once.
template <class T>
template <std::size_t Bytes>
void Poisson<T>::sweep() {
  using Pack = algebra::Pack<T, Bytes>;
  const std::size_t width = spectrum_stride_ * sizeof(T) / Bytes;
  const std::size_t end = layout_.rows * width;
  auto* const x = reinterpret_cast<Pack*>(spectrum_.data());
  const auto* const factors = reinterpret_cast<const Pack*>(factors_.data());
  for (std::size_t e = 0; e < width; ++e) x[e] *= factors[e];
  for (std::size_t e = width; e < end; ++e) x[e] = factors[e] * x[e] + factors[e] * x[e - width];
  for (std::size_t e = end - width; e-- > 0;) x[e] += factors[e] * x[e + width];
}

template class Poisson<float>;
template class Poisson<double>;

}  // namespace ensgen::transport
