// The three results of Bentivegna's "A variational condition for minimal-residual latent
// representations", for the models of a finished run.

#include <algorithm>
#include <cmath>
#include <format>
#include <iostream>

#include "core/error.hpp"
#include "experiment/commands.hpp"
#include "experiment/finished_run.hpp"
#include "experiment/residuals.hpp"
#include "experiment/saved_model.hpp"
#include "report/report.hpp"
#include "statistics/moments.hpp"

namespace ensgen::experiment {
namespace {

constexpr std::size_t latent_samples = 64;

struct SampleRow {
  std::string generator;
  std::int64_t sample;
  double error;        // ε = |v - u|
  double residual;     // R(v)
  double predicted;    // ε √(û' H û)
  double sensitivity;  // û' H û, averaged over the errors of other samples too
};

struct LatentRow {
  std::string generator;
  std::string points;
  double step = NAN;
  double residual = NAN;   // at the parameters of the code's solution
  double predicted = NAN;  // with the decoder linearised at the code
  double least = NAN;      // over the admissible parameters
};

class Analysis {
 public:
  Analysis(const FinishedRun& run, const Problem& problem)
      : run_(&run), problem_(&problem), residual_(problem.residual()) {}

  void add(const ModelId& id) {
    SavedModel model(run_->spec(), *problem_, id.generator, run_->file().read(id.group()));
    Record stored = run_->file().read(std::format("datasets/{}", id.dataset));
    Dataset data{take<Matrix<double>>(stored, "parameters"),
                 take<Matrix<double>>(stored, "solutions")};
    data.parameters.resize_rows(id.size);
    data.solutions.resize_rows(id.size);
    const Seed seed = run_->spec().seed.child("residual");

    if (LatentGenerator* const generator = model.latent(); generator == nullptr) {
      add_reconstructions(id.generator, data, model.predict(data.parameters));
    } else {
      if (const std::optional<Matrix<double>> codes = generator->encode(data.solutions)) {
        add_reconstructions(id.generator, data, generator->decode(*codes));
        add_neighbourhoods(id.generator, *generator, data.parameters, *codes, seed.child("steps"));
      }
      const Matrix<double> prior =
          sampling::standard_normals(latent_samples, generator->latent_size(), seed.child("prior"));
      latent.push_back(
          {.generator = id.generator, .points = "prior", .least = least(generator->decode(prior))});
    }
    const double drawn = rms(model.sample(0, latent_samples, seed.child("samples")));
    LatentRow& row = latent.emplace_back(id.generator, "generated");
    (model.latent() == nullptr ? row.residual : row.least) = drawn;
  }

  std::vector<SampleRow> samples;
  std::vector<LatentRow> latent;

 private:
  double rms(const Dataset& data) const { return rms_residual(*residual_, run_->spec(), data); }
  double least(const Matrix<double>& fields) const { return rms({{fields.rows(), 0}, fields}); }

  void add_reconstructions(const std::string& name, const Dataset& data,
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
  void add_neighbourhoods(const std::string& name, LatentGenerator& generator,
                          Matrix<double> parameters, Matrix<double> codes, Seed seed) {
    constexpr double tiny = 1e-2;
    codes.resize_rows(std::min(latent_samples, codes.rows()));
    parameters.resize_rows(codes.rows());
    Matrix<double> directions = sampling::standard_normals(codes.rows(), codes.columns(), seed);
    for (std::size_t i = 0; i < directions.rows(); ++i) {
      const double norm = std::sqrt(algebra::dot(directions.row(i), directions.row(i)));
      for (double& value : directions.row(i)) value /= norm;
    }
    const auto decoded = [&](double step) {
      return generator.decode(plus(codes, step, directions));
    };
    const Matrix<double> centres = decoded(0);
    const Matrix<double> change = plus(decoded(tiny), -1, decoded(-tiny));
    for (const double step : {0.0, 0.03, 0.1, 0.3, 1.0, 3.0}) {
      const Matrix<double> fields = decoded(step);
      latent.push_back({name, "codes", step, rms({parameters, fields}),
                        rms({parameters, plus(centres, step / (2 * tiny), change)}),
                        least(fields)});
    }
  }

  const FinishedRun* run_;
  const Problem* problem_;
  std::unique_ptr<Residual> residual_;
};

void write_tables(const std::filesystem::path& folder, const Analysis& analysis) {
  using store::column_of;
  const std::vector<SampleRow>& samples = analysis.samples;
  const store::Table of_samples{column_of("generator", samples, &SampleRow::generator),
                                column_of("sample", samples, &SampleRow::sample),
                                column_of("error", samples, &SampleRow::error),
                                column_of("residual", samples, &SampleRow::residual),
                                column_of("predicted", samples, &SampleRow::predicted),
                                column_of("sensitivity", samples, &SampleRow::sensitivity)};
  const std::vector<LatentRow>& latent = analysis.latent;
  const store::Table of_latent{column_of("generator", latent, &LatentRow::generator),
                               column_of("points", latent, &LatentRow::points),
                               column_of("step", latent, &LatentRow::step),
                               column_of("residual", latent, &LatentRow::residual),
                               column_of("predicted", latent, &LatentRow::predicted),
                               column_of("least", latent, &LatentRow::least)};
  store::write_csv(folder / "residuals.csv", of_samples);
  store::write_csv(folder / "latent_residuals.csv", of_latent);
  store::write_hdf5(folder / "residuals.h5", [&](store::Hdf5Writer& file) {
    file.write("samples", of_samples);
    file.write("latent", of_latent);
  });
  report::write_report(folder);
}

void print(const ModelId& id, const Analysis& analysis) {
  std::cout << std::format("{} (size {}, dataset {})\n", id.generator, id.size, id.dataset);
  statistics::Moments squares(3);
  std::vector<double> sensitive;
  for (const SampleRow& row : analysis.samples) {
    if (row.generator != id.generator) continue;
    squares.add(std::array{row.error * row.error, row.residual * row.residual,
                           row.predicted * row.predicted});
    sensitive.push_back(row.sensitivity);
  }
  if (!sensitive.empty()) {
    const std::vector<double>& mean = squares.mean();
    std::cout << std::format(
        "  Reconstructions: error {:.3g}, residual {:.3g}, by the second variation {:.3g}\n"
        "  Sensitivities: from {:.3g} to {:.3g}\n",
        std::sqrt(mean[0]), std::sqrt(mean[1]), std::sqrt(mean[2]), std::ranges::min(sensitive),
        std::ranges::max(sensitive));
  }
  const auto shown = [](double value) {
    return std::isnan(value) ? "-" : std::format("{:.3g}", value);
  };
  constexpr std::string_view line = "  {:<12}{:>8}{:>12}{:>12}{:>12}\n";
  std::cout << std::format(line, "points", "step", "residual", "predicted", "least");
  for (const LatentRow& row : analysis.latent) {
    if (row.generator != id.generator) continue;
    std::cout << std::format(line, row.points, shown(row.step), shown(row.residual),
                             shown(row.predicted), shown(row.least));
  }
  std::cout << '\n';
}

}  // namespace

void residual(const Invocation& invocation, farm::Farm& /*farm*/) {
  const FinishedRun run(invocation);
  const std::unique_ptr<Problem> problem = run.spec().problem.make(0);
  Analysis analysis(run, *problem);
  for (const ModelId& model : run.models()) {
    analysis.add(model);
    print(model, analysis);
  }
  write_tables(invocation.subject, analysis);
  std::cout << std::format(
      "Figures are RMS over samples. Results are in {}: report.html, residuals.csv and "
      "latent_residuals.csv\n",
      invocation.subject.string());
}

}  // namespace ensgen::experiment
