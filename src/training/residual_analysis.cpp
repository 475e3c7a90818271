#include "training/residual_analysis.hpp"

#include <algorithm>

#include "training/residuals.hpp"

namespace ensgen::training {
namespace {

constexpr std::size_t latent_samples = 64;

}  // namespace

ResidualAnalysis::ResidualAnalysis(const execution::Setup& setup)
    : setup_(&setup), residual_(equation_of(*setup.model).residual()) {}

void ResidualAnalysis::add(const std::string& name, LoadedGenerator& loaded, const Solves& data) {
  const Seed seed = setup_->seed.child("residual");
  if (LatentGenerator* const generator = loaded.latent(); generator == nullptr) {
    add_reconstructions(name, data, loaded.surrogate()->evaluate(data.parameters, {}));
  } else {
    if (const std::optional<Matrix<double>> codes = generator->encode(data.solutions)) {
      add_reconstructions(name, data, generator->decode(*codes));
      add_neighbourhoods(name, *generator, data.parameters, *codes, seed.child("steps"));
    }
    const Matrix<double> prior =
        sampling::standard_normals(latent_samples, generator->latent_size(), seed.child("prior"));
    latent.push_back(
        {.generator = name, .points = "prior", .least = least(generator->decode(prior))});
  }
  const double drawn = rms(loaded.sample(0, latent_samples, seed.child("samples")));
  LatentRow& row = latent.emplace_back(name, "generated");
  (loaded.latent() == nullptr ? row.residual : row.least) = drawn;
}

double ResidualAnalysis::rms(const Solves& data) const {
  return rms_residual(*residual_, setup_->inputs, data);
}

void ResidualAnalysis::add_reconstructions(const std::string& name, const Solves& data,
                                           const Matrix<double>& made) {
  const Matrix<double> errors = plus(made, -1, data.solutions);
  const std::vector<double> sensitive = sensitivities(*residual_, data.parameters, errors);
  for (std::size_t i = 0; i < errors.rows(); ++i) {
    const std::span<const double> parameters = data.parameters.row(i);
    samples.push_back(
        {name, narrow<std::int64_t>(i + 1), std::sqrt(algebra::dot(errors.row(i), errors.row(i))),
         std::sqrt(residual_->squared(parameters, made.row(i), {}, {})),
         std::sqrt(residual_->second_variation(parameters, errors.row(i))), sensitive[i]});
  }
}

/// z + ε ẑ, for a random unit vector ẑ at each of the first codes.
void ResidualAnalysis::add_neighbourhoods(const std::string& name, LatentGenerator& generator,
                                          Matrix<double> parameters, Matrix<double> codes,
                                          Seed seed) {
  constexpr double tiny = 1e-2;
  codes.resize_rows(std::min(latent_samples, codes.rows()));
  parameters.resize_rows(codes.rows());
  Matrix<double> directions = sampling::standard_normals(codes.rows(), codes.columns(), seed);
  for (std::size_t i = 0; i < directions.rows(); ++i) {
    const double norm = std::sqrt(algebra::dot(directions.row(i), directions.row(i)));
    for (double& value : directions.row(i)) value /= norm;
  }
  const auto decoded = [&](double step) { return generator.decode(plus(codes, step, directions)); };
  const Matrix<double> centres = decoded(0);
  const Matrix<double> change = plus(decoded(tiny), -1, decoded(-tiny));
  for (const double step : {0.0, 0.03, 0.1, 0.3, 1.0, 3.0}) {
    const Matrix<double> fields = decoded(step);
    latent.push_back({name, "codes", step, rms({parameters, fields}),
                      rms({parameters, plus(centres, step / (2 * tiny), change)}), least(fields)});
  }
}

}  // namespace ensgen::training
