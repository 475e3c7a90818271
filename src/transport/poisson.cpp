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

std::size_t in_registers(std::size_t count) { return (count + 15) / 16 * 16; }

/// Of the second difference on `cells` cells of the unit interval.
double eigenvalue(std::size_t half_waves, std::size_t cells) {
  const auto n = static_cast<double>(cells);
  return std::pow(2 * n * std::sin(pi * static_cast<double>(half_waves) / (2 * n)), 2);
}

}  // namespace

template <class T>
Poisson<T>::Poisson(const Layout& layout)
    : layout_(layout),
      real_stride_(in_registers(layout.columns)),
      spectrum_stride_(in_registers(layout.columns / 2 * 2 + 2)),
      real_(layout.rows * real_stride_),
      spectrum_((layout.rows + 1) * spectrum_stride_),
      factors_(layout.rows * spectrum_stride_),
      cosines_(spectrum_stride_),
      sines_(spectrum_stride_) {
  const auto [rows, columns, periodic] = layout;
  std::vector<double> along_x;
  for (std::size_t e = 0; e / 2 <= columns / 2; ++e) {
    const std::size_t k = e / 2;
    const std::size_t cosine = e % 2 == 0 ? k : columns - k;
    along_x.push_back(eigenvalue(periodic ? 2 * k : cosine, columns));
    const double angle = pi * static_cast<double>(k) / static_cast<double>(2 * columns);
    cosines_[e] = static_cast<T>(std::cos(angle));
    sines_[e] = static_cast<T>(e % 2 == 0 ? std::sin(angle) : -std::sin(angle));
  }
  std::vector<double> factors(along_x.size());
  for (std::size_t j = 0; j < rows; ++j) {
    const double along_y = eigenvalue(2 * j, rows);
    const double neighbours = j == 0 || j + 1 == rows ? 1 : 2;
    for (std::size_t e = 0; e < factors.size(); ++e) {
      const double pivot =
          periodic ? (along_x[e] + along_y) * static_cast<double>(layout.cells())
                   : along_x[e] / static_cast<double>(rows * rows) + neighbours - factors[e];
      factors[e] = pivot > 0 ? 1 / pivot : 0;  // A zero pins the constant.
      factors_[j * spectrum_stride_ + e] = static_cast<T>(factors[e]);
    }
  }
  plan();
}

/// Plans are estimated rather than timed, so that results repeat.
template <class T>
void Poisson<T>::plan() {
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
}

template <class T>
void Poisson<T>::solve(Array<T>& values) {
  vectorised(
      [&](auto) { layout_.periodic ? solve_periodic(values) : solve_between_walls(values); });
  layout_.fill_ghosts(values);
}

template <class T>
void Poisson<T>::solve_periodic(Array<T>& values) {
  for (std::size_t j = 0; j < layout_.rows; ++j) {
    std::copy_n(&values[layout_.cell(j, 0)], layout_.columns, &real_[j * real_stride_]);
  }
  forward_();
  each(factors_.size(), [&](std::size_t e) { spectrum_[e] *= factors_[e]; });
  backward_();
  for (std::size_t j = 0; j < layout_.rows; ++j) {
    std::copy_n(&real_[j * real_stride_], layout_.columns, &values[layout_.cell(j, 0)]);
  }
}

template <class T>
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
  sweep();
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

/// Thomas's algorithm for every mode at once, with the turn on the way in and out. The spare last
/// row of the spectrum carries the neighbouring row.
template <class T>
void Poisson<T>::sweep() {
  const std::size_t width = spectrum_stride_;
  const T* const c = cosines_.data();
  const T* const s = sines_.data();
  T* const carried = &spectrum_[layout_.rows * width];
  std::fill_n(carried, width, 0);
  for (std::size_t j = 0; j < layout_.rows; ++j) {
    each(width / 2, [=, row = &spectrum_[j * width], f = &factors_[j * width]](std::size_t k) {
      const std::size_t a = 2 * k;
      const std::size_t b = a + 1;
      const T first = f[a] * (c[a] * row[a] + s[a] * row[b] + carried[a]);
      const T second = f[b] * (c[b] * row[b] + s[b] * row[a] + carried[b]);
      row[a] = carried[a] = first;
      row[b] = carried[b] = second;
    });
  }
  std::fill_n(carried, width, 0);
  for (std::size_t j = layout_.rows; j-- > 0;) {
    each(width / 2, [=, row = &spectrum_[j * width], f = &factors_[j * width]](std::size_t k) {
      const std::size_t a = 2 * k;
      const std::size_t b = a + 1;
      const T first = row[a] + f[a] * carried[a];
      const T second = row[b] + f[b] * carried[b];
      carried[a] = first;
      carried[b] = second;
      row[a] = c[a] * first - s[a] * second;
      row[b] = c[b] * second - s[b] * first;
    });
  }
}

template class Poisson<float>;
template class Poisson<double>;

}  // namespace ensgen::transport
