#include "reduced/minimal_residual.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "algebra/subspace.hpp"
#include "reduced/pencil.hpp"

namespace ensgen::reduced {
namespace {

/// Between the leading rows of `b`, and `a`.
double squared_distance(const Matrix<double>& a, const Matrix<double>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.values().size(); ++i) {
    sum += std::pow(a.values()[i] - b.values()[i], 2);
  }
  return sum;
}

class MinimalResidual final : public ConditionalGenerator {
 public:
  MinimalResidual(const MinimalResidualOptions& options, const Conditions& conditions)
      : ConditionalGenerator(conditions),
        most_rank_(options.rank),
        squared_tolerance_(std::pow(options.tolerance.value_or(INFINITY), 2) *
                           to_real(conditions.outputs)),
        operator_(conditions.linear_operator(options.patches)) {}

  double fit_seconds(std::size_t samples, std::size_t outputs) const override {
    return 1e-9 * to_real(samples * samples * outputs) + sample_seconds(1000, outputs);
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    const std::size_t rank = pencil_ ? decoder_.rank() : std::min(most_rank_, outputs);
    return to_real(samples) * (is_single() ? 1.7e-11 : 4e-11) * operations(rank);
  }

  Record fit(const Dataset& data, Seed /*seed*/, const Tick& tick) override {
    const double squared_goal =
        std::min(squared_tolerance_, 1e-10 * algebra::total_variance(data.solutions));
    // The error on new samples may be a hundred times what the basis leaves of the training set.
    auto [subspace, scores] = algebra::principal_components(
        data.solutions, most_rank_, std::sqrt(squared_goal) / 100, free_rank());
    decoder_ = std::move(subspace);
    tick(0.5);
    project(data.parameters, scores, squared_goal);
    return {{"rank", static_cast<std::int64_t>(decoder_.rank())}};
  }

  Matrix<double> predict(const Matrix<double>& parameters) override {
    if (!pencil_) throw std::logic_error("the generator is neither fitted nor loaded");
    const Matrix<double> weights = operator_->weights(parameters);
    return decoder_.lift(
        std::visit([&](const auto& pencil) { return pencil.solve(weights); }, *pencil_));
  }

  /// Projecting again is as quick as reading the projection would be.
  Record save() const override {
    return {{"decoder", decoder_.vectors}, {"bits", std::int64_t{is_single() ? 32 : 64}}};
  }

  void load(const Record& saved) override {
    decoder_.vectors = field<Matrix<double>>(saved, "decoder");
    if (field<std::int64_t>(saved, "bits") == 32) {
      pencil_.emplace(Pencil<float>(*operator_, decoder_.vectors));
    } else {
      pencil_.emplace(Pencil<double>(*operator_, decoder_.vectors));
    }
  }

 private:
  double operations(std::size_t rank) const {
    return to_real(rank * rank * (3 * operator_->terms() + rank)) / 6;
  }

  /// Up to this rank, drawing a sample and summing it take as long as predicting it.
  std::size_t free_rank() const {
    std::size_t rank = 0;
    while (operations(rank + 1) < 4e4) ++rank;
    return rank;
  }

  bool is_single() const { return pencil_ && std::holds_alternative<Pencil<float>>(*pencil_); }

  /// Single precision is twice as fast, so it is kept unless its error on the training set exceeds
  /// all of: the goal, the basis's expected truncation error on new samples, and twice the squared
  /// error of double precision.
  void project(Matrix<double> parameters, const Matrix<double>& scores, double squared_goal) {
    if (decoder_.rank() <= free_rank()) {
      pencil_.emplace(Pencil<double>(*operator_, decoder_.vectors));
      return;
    }
    parameters.resize_rows(std::min<std::size_t>(parameters.rows(), 128));
    const Matrix<double> weights = operator_->weights(parameters);
    const auto squared_error = [&](const auto& pencil) {
      return squared_distance(pencil.solve(weights), scores) / to_real(weights.rows());
    };
    // If the rank was capped by the number of samples or by `most_rank_`, the truncation error is
    // about the size of the last component.
    const std::size_t rank = scores.columns();
    const bool cut_short = rank > 0 && rank == std::min(most_rank_, scores.rows() - 1);
    const std::vector<double> last = cut_short ? scores.column(rank - 1) : std::vector<double>();

    const double single = squared_error(
        std::get<0>(pencil_.emplace(std::in_place_index<0>, *operator_, decoder_.vectors)));
    if (single <= std::max(squared_goal, algebra::dot(last, last))) return;
    Pencil<double> precise(*operator_, decoder_.vectors);
    const bool rounding_is_minor = single < 2 * squared_error(precise);
    if (!rounding_is_minor) pencil_.emplace(std::move(precise));
  }

  std::size_t most_rank_;
  double squared_tolerance_;  // for the Euclidean norm
  std::shared_ptr<LinearOperator> operator_;
  algebra::Subspace decoder_;
  std::optional<std::variant<Pencil<float>, Pencil<double>>> pencil_;
};

}  // namespace

GeneratorSpec spec_of(const MinimalResidualOptions& options) {
  return {.conditional =
              [options](const Conditions& given) {
                return std::make_unique<MinimalResidual>(options, given);
              },
          .priority = 3,
          .solves_the_equation = true,
          .needs_equation = ""};
}

GeneratorSpec read_minimal_residual(Settings& table, const Accuracy& accuracy) {
  MinimalResidualOptions options;
  options.rank = table.count("rank", options.rank, {1, 2048});
  options.patches = table.count("patches", options.patches, {1, 65'536});
  if (accuracy.tolerance || table.has("tolerance")) {
    options.tolerance = table.real("tolerance", accuracy.tolerance, positive);
  }
  return spec_of(options);
}

}  // namespace ensgen::reduced
