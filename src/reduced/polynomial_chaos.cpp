#include "reduced/polynomial_chaos.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "reduced/on_components.hpp"
#include "reduced/sparse_fit.hpp"

namespace ensgen::reduced {
namespace {

/// The degree of each parameter that is in a product.
using Product = std::map<std::size_t, std::size_t>;

/// In the order of Σ degree^0.75, which favours few parameters at a time.
std::vector<Product> simplest_products(std::size_t inputs, const PolynomialChaosOptions& options) {
  const auto ranked = [](const Product& product) {
    double cost = 0;
    for (const auto& [input, degree] : product) cost += std::pow(to_real(degree), 0.75);
    return std::pair(std::lround(1e6 * cost), product);
  };
  std::vector<Product> products;
  for (std::set frontier{ranked({})}; products.size() < options.candidates && !frontier.empty();) {
    products.push_back(frontier.extract(frontier.begin()).value().second);
    // Raising only the last parameter or a later one reaches each product once.
    const Product& last = products.back();
    for (std::size_t input = last.empty() ? 0 : last.rbegin()->first; input < inputs; ++input) {
      Product next = last;
      if (++next[input] <= options.degree) frontier.insert(ranked(next));
      if (frontier.size() > options.candidates) frontier.erase(std::prev(frontier.end()));
    }
  }
  return products;
}

/// Stieltjes' procedure: the a and b of b' p' = (x - a) p - b p'', for each degree in turn.
std::vector<double> recurrence_for(const std::vector<double>& draws, std::size_t degree) {
  const auto count = to_real(draws.size());
  std::vector<double> coefficients;
  std::vector<double> before(draws.size());
  std::vector<double> present(draws.size(), 1);
  for (double b = 0; coefficients.size() < 2 * degree;) {
    double a = 0;
    for (std::size_t i = 0; i < draws.size(); ++i) a += draws[i] * present[i] * present[i] / count;
    for (std::size_t i = 0; i < draws.size(); ++i)
      before[i] = (draws[i] - a) * present[i] - b * before[i];
    b = std::sqrt(algebra::dot(before, before) / count);
    if (b < 1e-6) b = 1;  // The law has too few values for this degree.
    for (double& value : before) value /= b;
    before.swap(present);
    coefficients.insert(coefficients.end(), {a, b});
  }
  return coefficients;
}

class PolynomialChaos final : public Regressor {
 public:
  PolynomialChaos(const PolynomialChaosOptions& options, Conditions conditions)
      : options_(options), conditions_(std::move(conditions)) {}

  double fit_seconds(std::size_t samples, std::size_t outputs) const override {
    return 2e-8 * to_real(samples * options_.candidates * outputs);
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    const std::size_t operations =
        recurrences_.values().size() + products_.size() * (3 + outputs / 16);
    return 1e-9 * to_real(samples * operations);
  }

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    const std::size_t inputs = data.parameters.columns();
    const Matrix<double> draws = conditions_.standardise(conditions_.draw(4096, seed));
    recurrences_ = Matrix<double>(inputs, 2 * options_.degree);
    for (std::size_t j = 0; j < inputs; ++j) {
      recurrences_.set_row(j, recurrence_for(draws.column(j), options_.degree));
    }

    const std::vector<Product> candidates = products_ = simplest_products(inputs, options_);
    const Matrix<double> terms = terms_at(data.parameters);
    const std::size_t outputs = data.solutions.columns();
    std::map<std::size_t, std::vector<double>> used;
    for (std::size_t k = 0; k < outputs; ++k) {
      tick(to_real(k) / to_real(outputs));
      for (const auto& [term, weight] : sparse_fit(terms, data.solutions.column(k))) {
        used.try_emplace(term, outputs).first->second[k] = weight;
      }
    }
    products_.clear();
    weights_ = Matrix<double>(used.size(), outputs);
    for (const auto& [term, weights] : used) {
      weights_.set_row(products_.size(), weights);
      products_.push_back(candidates[term]);
    }
    // Polynomials extrapolate badly, so unless the fit is exact, inputs are limited to the training
    // range plus 20% at each end.
    reach_.clear();
    const bool exact =
        algebra::total_variance(plus(predict(data.parameters), -1, data.solutions)) <=
        1e-10 * algebra::total_variance(data.solutions);
    for (std::size_t j = 0; !exact && j < inputs; ++j) {
      const auto [low, high] = std::ranges::minmax(data.parameters.column(j));
      reach_.insert(reach_.end(), {low - 0.2 * (high - low), high + 0.2 * (high - low)});
    }
    return {{"terms", static_cast<std::int64_t>(used.size())}};
  }

  Matrix<double> predict(const Matrix<double>& parameters) override {
    const Matrix<double> terms = terms_at(parameters);
    return algebra::product(algebra::transposed(terms), weights_);
  }

  Record save() const override {
    Matrix<double> degrees(products_.size(), recurrences_.rows());
    for (std::size_t t = 0; t < products_.size(); ++t) {
      for (const auto& [input, degree] : products_[t]) degrees(t, input) = to_real(degree);
    }
    return {{"recurrences", recurrences_},
            {"reach", reach_},
            {"degrees", degrees},
            {"weights", weights_}};
  }

  void load(const Record& saved) override {
    recurrences_ = field<Matrix<double>>(saved, "recurrences");
    reach_ = field<std::vector<double>>(saved, "reach");
    weights_ = field<Matrix<double>>(saved, "weights");
    const auto& degrees = field<Matrix<double>>(saved, "degrees");
    products_.assign(degrees.rows(), {});
    for (std::size_t t = 0; t < degrees.rows(); ++t) {
      for (std::size_t j = 0; j < degrees.columns(); ++j) {
        if (degrees(t, j) > 0) products_[t][j] = static_cast<std::size_t>(degrees(t, j));
      }
    }
  }

 private:
  /// Extends the values of one parameter's polynomials, a row for each degree.
  void raise(Matrix<double>& table, const Matrix<double>& points, std::size_t input,
             std::size_t degree) const {
    for (std::size_t n = table.rows() - 1; n < degree; ++n) {
      table.resize_rows(n + 2);
      const std::span<const double> r = recurrences_.row(input);
      for (std::size_t i = 0; i < points.rows(); ++i) {
        const double x =
            reach_.empty() ? points(i, input)
                           : std::clamp(points(i, input), reach_[2 * input], reach_[2 * input + 1]);
        table(n + 1, i) =
            ((x - r[2 * n]) * table(n, i) - (n > 0 ? r[2 * n - 1] * table(n - 1, i) : 0)) /
            r[2 * n + 1];
      }
    }
  }

  /// A row for each product, and a column for each point.
  Matrix<double> terms_at(const Matrix<double>& points) const {
    const std::vector<double> ones(points.rows(), 1);
    std::vector tables(points.columns(), Matrix<double>(1, ones.size(), ones));
    Matrix<double> terms(products_.size(), points.rows());
    for (std::size_t t = 0; t < terms.rows(); ++t) {
      terms.set_row(t, ones);
      for (const auto& [input, degree] : products_[t]) {
        raise(tables[input], points, input, degree);
        std::ranges::transform(terms.row(t), tables[input].row(degree), terms.row(t).begin(),
                               std::multiplies());
      }
    }
    return terms;
  }

  PolynomialChaosOptions options_;
  Conditions conditions_;
  Matrix<double> recurrences_;  // a row for each parameter
  std::vector<double> reach_;   // the two ends that each parameter is held within, if any
  std::vector<Product> products_;
  Matrix<double> weights_;  // a row for each product
};

}  // namespace

GeneratorSpec spec_of(const PolynomialChaosOptions& options) {
  return {.conditional =
              [options](const Conditions& given) {
                return on_components(std::make_unique<PolynomialChaos>(options, given),
                                     options.rank, given);
              },
          .priority = 2,
          .only_for_costly_models = true};
}

GeneratorSpec read_polynomial_chaos(Settings& table, const Accuracy& /*accuracy*/) {
  PolynomialChaosOptions options;
  options.rank = table.count("rank", options.rank, {1, 2048});
  options.degree = table.count("degree", options.degree, {1, 40});
  options.candidates = table.count("candidates", options.candidates, {1, 100'000});
  return spec_of(options);
}

}  // namespace ensgen::reduced
