#include "reduced/on_components.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/column_scaling.hpp"

namespace ensgen::reduced {
namespace {

/// What the two kinds share: a learner behind a subspace.
template <class Interface, class Inner>
class Wrapper : public Interface {
 public:
  template <class... Arguments>
  Wrapper(std::unique_ptr<Inner> wrapped, std::size_t rank, const Arguments&... arguments)
      : Interface(arguments...), inner(std::move(wrapped)), most_rank(rank) {}

  double fit_seconds(std::size_t samples, std::size_t outputs) const override {
    const std::size_t operations =
        most_rank > 0 ? samples * outputs * std::min(samples, outputs) : 0;
    return 3e-10 * to_real(operations) + inner->fit_seconds(samples, width(outputs));
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    return inner->sample_seconds(samples, width(outputs)) +
           5e-11 * to_real(samples * outputs * std::min(most_rank, outputs));
  }

 protected:
  /// Sets the subspace, and returns the dataset in its coordinates.
  Dataset project(const Dataset& data, double distance) {
    algebra::Embedding found = algebra::principal_components(data.solutions, most_rank, distance);
    subspace = std::move(found.subspace);
    Dataset scores{data.parameters, std::move(found.coordinates), data.transport_loss,
                   data.unsolved};
    restate_losses(scores, subspace);
    return scores;
  }

  bool has_components() const { return subspace.vectors.rows() > 1; }

  std::unique_ptr<Inner> inner;
  std::size_t most_rank;
  algebra::Subspace subspace;

 private:
  std::size_t width(std::size_t outputs) const {
    return most_rank > 0 ? std::min(most_rank, outputs) : outputs;
  }
};

class Conditional final : public Wrapper<ConditionalGenerator, Regressor> {
 public:
  Conditional(std::unique_ptr<Regressor> wrapped, std::size_t rank, const Conditions& conditions)
      : Wrapper(std::move(wrapped), rank, conditions), standardise_(conditions.standardise) {}

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    Dataset scores = project(data, 0);
    scores.parameters = standardise_(std::move(scores.parameters));
    scores.unsolved = [this, raw = scores.unsolved](Seed stream) {
      Unsolved unsolved = raw(stream);
      unsolved.parameters = standardise_(std::move(unsolved.parameters));
      return unsolved;
    };
    return has_components() ? inner->fit(scores, seed, tick) : Record();
  }

  Matrix<double> predict(const Matrix<double>& parameters) override {
    return subspace.lift(has_components() ? inner->predict(standardise_(parameters))
                                          : Matrix<double>(parameters.rows(), 0));
  }

  Record save() const override {
    Record saved = has_components() ? inner->save() : Record();
    saved.emplace("components", subspace.vectors);
    return saved;
  }

  void load(const Record& saved) override {
    subspace.vectors = field<Matrix<double>>(saved, "components");
    if (has_components()) inner->load(saved);
  }

 private:
  std::function<Matrix<double>(Matrix<double>)> standardise_;
};

class Unconditional final : public Wrapper<LatentGenerator, LatentGenerator> {
 public:
  using Wrapper::Wrapper;

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    if (most_rank == 0) return inner->fit(data, seed, tick);
    const Dataset scores = project(data, 3e-3 * std::sqrt(algebra::total_variance(data.solutions)));
    return inner->fit(has_components() ? scores : data, seed, tick);
  }

  std::size_t latent_size() const override { return inner->latent_size(); }

  Matrix<double> sample(std::size_t count, Seed seed) override {
    return lifted(inner->sample(count, seed));
  }

  Matrix<double> decode(const Matrix<double>& latent) override {
    return lifted(inner->decode(latent));
  }

  std::optional<Matrix<double>> encode(const Matrix<double>& solutions) override {
    return inner->encode(has_components() ? subspace.coordinates_of(solutions) : solutions);
  }

  Record save() const override {
    Record saved = inner->save();
    if (has_components()) saved.emplace("components", subspace.vectors);
    return saved;
  }

  void load(const Record& saved) override {
    subspace.vectors = saved.contains("components") ? field<Matrix<double>>(saved, "components")
                                                    : Matrix<double>();
    inner->load(saved);
  }

 private:
  Matrix<double> lifted(Matrix<double> rows) const {
    return has_components() ? subspace.lift(rows) : std::move(rows);
  }
};

class ColumnScaled final : public Wrapper<LatentGenerator, LatentGenerator> {
 public:
  using Wrapper::Wrapper;

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    scaling_ = algebra::ColumnScaling(data.solutions);
    return inner->fit({data.parameters, scaling_.apply(data.solutions)}, seed, tick);
  }

  std::size_t latent_size() const override { return inner->latent_size(); }

  Matrix<double> sample(std::size_t count, Seed seed) override {
    return scaling_.undo(inner->sample(count, seed));
  }

  Matrix<double> decode(const Matrix<double>& latent) override {
    return scaling_.undo(inner->decode(latent));
  }

  std::optional<Matrix<double>> encode(const Matrix<double>& solutions) override {
    return inner->encode(scaling_.apply(solutions));
  }

  Record save() const override {
    Record saved = inner->save();
    saved.emplace("levelling", scaling_.factors);
    return saved;
  }

  void load(const Record& saved) override {
    scaling_.factors = field<std::vector<double>>(saved, "levelling");
    inner->load(saved);
  }

 private:
  algebra::ColumnScaling scaling_{std::vector<double>()};
};

}  // namespace

std::unique_ptr<LatentGenerator> column_scaled(std::unique_ptr<LatentGenerator> inner) {
  return std::make_unique<ColumnScaled>(std::move(inner), 0);
}

void restate_losses(Dataset& data, const algebra::Subspace& subspace) {
  const auto restated = [&subspace](const Loss& loss, Target kind) {
    const auto lift = [&subspace](const Matrix<double>& rows) { return subspace.lift(rows); };
    const auto pull = [&subspace](std::span<const double> outer, std::span<double> inner) {
      for (std::size_t k = 0; k < inner.size(); ++k) {
        inner[k] = algebra::dot(subspace.vectors.row(k), outer);
      }
    };
    return behind_map(loss, kind, lift, pull);
  };
  data.transport_loss = [restated, make = data.transport_loss](double weight, double tolerance) {
    return restated(make(weight, tolerance), Target::solution);
  };
  data.unsolved = [restated, make = data.unsolved](Seed seed) {
    Unsolved unsolved = make(seed);
    unsolved.residual = restated(unsolved.residual, Target::label);
    return unsolved;
  };
}

std::unique_ptr<ConditionalGenerator> on_components(std::unique_ptr<Regressor> inner,
                                                    std::size_t rank,
                                                    const Conditions& conditions) {
  return std::make_unique<Conditional>(std::move(inner), rank, conditions);
}

std::unique_ptr<LatentGenerator> on_components(std::unique_ptr<LatentGenerator> inner,
                                               std::size_t rank) {
  return std::make_unique<Unconditional>(std::move(inner), rank);
}

}  // namespace ensgen::reduced
