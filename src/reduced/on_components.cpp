#include "reduced/on_components.hpp"

#include <algorithm>
#include <utility>

namespace ensgen::reduced {
namespace {

class OnComponents final : public ConditionalGenerator {
 public:
  OnComponents(std::unique_ptr<Regressor> inner, std::size_t rank, const Conditions& conditions)
      : ConditionalGenerator(conditions),
        inner_(std::move(inner)),
        most_rank_(rank),
        standardise_(conditions.standardise) {}

  double fit_seconds(std::size_t samples, std::size_t outputs) const override {
    return inner_->fit_seconds(samples, std::min(most_rank_, outputs));
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    return inner_->sample_seconds(samples, std::min(most_rank_, outputs));
  }

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    auto [subspace, scores] = algebra::principal_components(data.solutions, most_rank_);
    decoder_ = std::move(subspace);
    if (decoder_.rank() == 0) return {};
    return inner_->fit({standardise_(data.parameters), std::move(scores),
                        in_coordinates(data.transport_loss, decoder_)},
                       seed, tick);
  }

  Matrix<double> predict(const Matrix<double>& parameters) override {
    return decoder_.lift(decoder_.rank() == 0 ? Matrix<double>(parameters.rows(), 0)
                                              : inner_->predict(standardise_(parameters)));
  }

  Record save() const override {
    Record saved{{"components", decoder_.vectors}};
    if (decoder_.rank() > 0) nest(saved, "scores", inner_->save());
    return saved;
  }

  void load(const Record& saved) override {
    decoder_.vectors = field<Matrix<double>>(saved, "components");
    if (decoder_.rank() > 0) inner_->load(subrecord(saved, "scores"));
  }

 private:
  std::unique_ptr<Regressor> inner_;
  std::size_t most_rank_;
  std::function<Matrix<double>(Matrix<double>)> standardise_;
  algebra::Subspace decoder_;
};

}  // namespace

LossMaker in_coordinates(LossMaker make, const algebra::Subspace& subspace) {
  return [make = std::move(make), &subspace](double mass_weight, double tolerance) -> Loss {
    return [loss = make(mass_weight, tolerance), &subspace](std::span<const double> predicted,
                                                            std::span<const double> target,
                                                            std::span<double> gradient) {
      const Matrix<double> both = subspace.lift(stacked(predicted, target));
      std::vector<double> outer(both.columns());
      const double value = loss(both.row(0), both.row(1), outer);
      for (std::size_t k = 0; k < gradient.size(); ++k) {
        gradient[k] = algebra::dot(subspace.vectors.row(k), outer);
      }
      return value;
    };
  };
}

std::unique_ptr<ConditionalGenerator> on_components(std::unique_ptr<Regressor> inner,
                                                    std::size_t rank,
                                                    const Conditions& conditions) {
  return std::make_unique<OnComponents>(std::move(inner), rank, conditions);
}

}  // namespace ensgen::reduced
