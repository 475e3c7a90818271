#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "training/saved_generator.hpp"

namespace ensgen::training {

/// The three results of Bentivegna's "A variational condition for minimal-residual latent
/// representations", for fitted generators.
class ResidualAnalysis {
 public:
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

  /// The setup must outlive it.
  explicit ResidualAnalysis(const execution::Setup& setup);

  /// `data` is what it was fitted to.
  void add(const std::string& name, LoadedGenerator& loaded, const Solves& data);

  std::vector<SampleRow> samples;
  std::vector<LatentRow> latent;

 private:
  double rms(const Solves& data) const;
  double least(const Matrix<double>& fields) const { return rms({{fields.rows(), 0}, fields}); }
  void add_reconstructions(const std::string& name, const Solves& data, const Matrix<double>& made);
  void add_neighbourhoods(const std::string& name, LatentGenerator& generator,
                          Matrix<double> parameters, Matrix<double> codes, Seed seed);

  const execution::Setup* setup_;
  std::unique_ptr<Residual> residual_;
};

}  // namespace ensgen::training
