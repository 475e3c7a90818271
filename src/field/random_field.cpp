#include "field/random_field.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <vector>

#include <boost/math/special_functions/legendre.hpp>
#include <boost/math/tools/roots.hpp>

#include "algebra/dense.hpp"
#include "core/error.hpp"
#include "core/seed.hpp"

namespace ensgen::fields {
namespace {

/// An eigenpair of exp(-|x - y| / length) on the unit interval, in closed form.
class Wave {
 public:
  Wave(std::size_t index, double length) {
    const double turns = to_real(index + 1) * std::numbers::pi;
    const auto excess = [&](double w) { return w + 2 * std::atan(w * length) - turns; };
    frequency_ =
        boost::math::tools::bisect(excess, 0.0, turns, boost::math::tools::eps_tolerance<double>())
            .first;
    phase_ = std::atan(frequency_ * length);
    eigenvalue_ = 2 * length / (1 + std::pow(frequency_ * length, 2));
  }

  double eigenvalue() const { return eigenvalue_; }

  /// The eigenfunction times the root of the eigenvalue.
  double operator()(double x) const {
    return std::sqrt(2 * eigenvalue_ / (1 + eigenvalue_)) * std::sin(frequency_ * x + phase_);
  }

 private:
  double frequency_;
  double phase_;
  double eigenvalue_;
};

using Orders = std::vector<std::size_t>;

/// The products of one wave on each axis that have the largest eigenvalues.
std::vector<Orders> leading_products(const std::vector<Wave>& waves, std::size_t dimension) {
  const auto ranked = [&](const Orders& orders) {
    Orders sorted = orders;  // so that products which are equal come out equal
    std::ranges::sort(sorted);
    double eigenvalue = 1;
    for (const std::size_t order : sorted) eigenvalue *= waves[order].eigenvalue();
    return std::pair(-eigenvalue, orders);
  };
  std::vector<Orders> products;
  for (std::set frontier{ranked(Orders(dimension))}; products.size() + 1 < waves.size();) {
    products.push_back(frontier.extract(frontier.begin()).value().second);
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      Orders next = products.back();
      ++next[axis];
      frontier.insert(ranked(next));
    }
  }
  return products;
}

Matrix<double> exponential_modes(const RandomField& field, const Matrix<double>& points) {
  std::vector<Wave> waves;
  for (std::size_t i = 0; i <= field.terms; ++i) waves.emplace_back(i, field.length);
  const std::vector<Orders> products = leading_products(waves, points.columns());
  std::size_t highest = 0;
  for (const Orders& orders : products) highest = std::max(highest, std::ranges::max(orders));

  Matrix<double> modes(points.rows(), field.terms);
  std::vector<double> values(highest + 1);
  for (std::size_t i = 0; i < points.rows(); ++i) {
    std::ranges::fill(modes.row(i), 1.0);
    for (std::size_t axis = 0; axis < points.columns(); ++axis) {
      for (std::size_t n = 0; n <= highest; ++n) values[n] = waves[n](points(i, axis));
      for (std::size_t k = 0; k < field.terms; ++k) modes(i, k) *= values[products[k][axis]];
    }
  }
  return modes;
}

/// The Gauss-Legendre rule on the unit interval.
class GaussRule {
 public:
  explicit GaussRule(std::size_t count) {
    const int degree = narrow<int>(count);
    std::set<double> zeros;
    for (const double zero : boost::math::legendre_p_zeros<double>(degree))
      zeros.insert({zero, -zero});
    for (const double zero : zeros) {
      const double slope = boost::math::legendre_p_prime(degree, zero);
      nodes.push_back((1 + zero) / 2);
      weights.push_back(1 / ((1 - zero * zero) * slope * slope));
      barycentric_.push_back(1 / slope);
    }
  }

  /// Each node's Lagrange polynomial at x.
  std::vector<double> cardinal(double x) const {
    constexpr double on_node = 1e-100;
    std::vector<double> values = barycentric_;
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      sum += values[i] /= x == nodes[i] ? on_node : x - nodes[i];
    }
    for (double& value : values) value /= sum;
    return values;
  }

  std::vector<double> nodes;
  std::vector<double> weights;

 private:
  std::vector<double> barycentric_;
};

/// Every product of one number from each axis, with the first axis slowest.
template <class OnAxis>
std::vector<double> tensor_product(std::size_t dimension, const OnAxis& on_axis) {
  std::vector<double> products{1};
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    const std::vector<double> factors = on_axis(axis);
    std::vector<double> longer(products.size() * factors.size());
    for (std::size_t i = 0; i < products.size(); ++i) {
      for (std::size_t j = 0; j < factors.size(); ++j) {
        longer[i * factors.size() + j] = products[i] * factors[j];
      }
    }
    products = std::move(longer);
  }
  return products;
}

double matern(double distance, double smoothness) {
  const double x = std::sqrt(2 * smoothness) * distance;
  if (x == 0) return 1;
  if (x > 500) return 0;
  return 2 * std::pow(x / 2, smoothness) * std::cyl_bessel_k(smoothness, x) /
         std::tgamma(smoothness);
}

/// The covariance between the nodes of the product rule, times the roots of their weights. Only
/// the upper triangle is set.
Matrix<double> nystrom_matrix(const std::vector<GaussRule>& rules, std::span<const double> roots,
                              double length, double smoothness) {
  const std::size_t count = roots.size();
  Matrix<double> nodes(count, rules.size());
  for (std::size_t axis = rules.size(), stride = 1; axis-- > 0;) {
    const std::vector<double>& line = rules[axis].nodes;
    for (std::size_t i = 0; i < count; ++i) nodes(i, axis) = line[i / stride % line.size()];
    stride *= line.size();
  }
  // A Bessel function is slow, so it is tabulated. Even steps in √distance suit its cusp at 0.
  constexpr std::size_t steps = 1U << 16U;
  const double scale = steps / std::sqrt(std::min(2.0, 50 * length));
  std::vector<double> table(steps + 2);
  for (std::size_t i = 0; i < steps; ++i) {
    table[i] = matern(std::pow(to_real(i) / scale, 2) / length, smoothness);
  }
  Matrix<double> matrix(count, count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = i; j < count; ++j) {
      double square = 0;
      for (std::size_t a = 0; a < rules.size(); ++a)
        square += std::pow(nodes(i, a) - nodes(j, a), 2);
      const double place = std::min<double>(scale * std::sqrt(std::sqrt(square)), steps);
      const auto below = static_cast<std::size_t>(place);
      matrix(i, j) = roots[i] * roots[j] *
                     std::lerp(table[below], table[below + 1], place - std::floor(place));
    }
  }
  return matrix;
}

/// Nyström's method on a product of Gauss rules, with polynomials between their nodes.
Matrix<double> matern_modes(const RandomField& field, double smoothness,
                            const Matrix<double>& points) {
  const std::size_t dimension = points.columns();
  const double wanted = std::clamp(16.0 * to_real(field.terms), 1000.0, 5000.0);
  const auto side = static_cast<std::size_t>(std::pow(wanted, 1 / to_real(dimension)));
  // Unequal rules split the eigenvalues that symmetry makes equal. Rounding would otherwise decide
  // their eigenvectors, and the same parameters would give another field on another processor.
  const auto rules =
      mapped(counting(dimension, side), [](std::size_t count) { return GaussRule(count); });
  std::vector<double> roots =
      tensor_product(dimension, [&](std::size_t axis) { return rules[axis].weights; });
  for (double& root : roots) root = std::sqrt(root);

  auto [eigenvalues, at_nodes] = algebra::largest_eigenpairs(
      nystrom_matrix(rules, roots, field.length, smoothness), field.terms);
  for (std::size_t k = 0; k < field.terms; ++k) {
    double side_taken = 0;  // along a fixed direction to which no symmetry makes it orthogonal
    for (std::size_t i = 0; i < roots.size(); ++i) {
      side_taken += at_nodes(k, i) * unit_interval(Seed(i).bits());
    }
    const double scale = std::copysign(std::sqrt(std::max(eigenvalues[k], 0.0)), side_taken);
    for (std::size_t i = 0; i < roots.size(); ++i) at_nodes(k, i) *= scale / roots[i];
  }

  constexpr std::size_t block = 128;
  Matrix<double> modes(points.rows(), field.terms);
  Matrix<double> cardinals(block, roots.size());
  for (std::size_t first = 0; first < points.rows(); first += block) {
    cardinals.resize_rows(std::min(block, points.rows() - first));
    for (std::size_t i = 0; i < cardinals.rows(); ++i) {
      cardinals.set_row(i, tensor_product(dimension, [&](std::size_t axis) {
                          return rules[axis].cardinal(points(first + i, axis));
                        }));
    }
    std::ranges::copy(algebra::product(cardinals, algebra::transposed(at_nodes)).values(),
                      &modes(first, 0));
  }
  return modes;
}

}  // namespace

RandomField read_random_field(Settings& table, double extent) {
  RandomField field;
  if (table.choice("covariance", "exponential", {"exponential", "matern"}) == "matern") {
    field.smoothness = table.real("smoothness", 1.5, {.min = 0.5, .max = 10});
  }
  field.variance = table.real("variance", field.variance, {.min = 0, .max = 100, .open_min = true});
  field.length =
      table.real("length", field.length * extent, {.min = 1e-4 * extent, .max = 1e4 * extent}) /
      extent;
  field.terms = table.count("terms", field.terms, {1, field.smoothness ? 1024U : 16'384U});
  return field;
}

Matrix<double> karhunen_loeve(const RandomField& field, const Matrix<double>& points) {
  Matrix<double> modes = field.smoothness ? matern_modes(field, *field.smoothness, points)
                                          : exponential_modes(field, points);
  for (double& value : modes.values()) value *= std::sqrt(field.variance);
  return modes;
}

}  // namespace ensgen::fields
