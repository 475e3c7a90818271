#include "reduced/pca.hpp"

#include "reduced/on_components.hpp"
#include "sampling/design.hpp"
#include "statistics/moments.hpp"

namespace ensgen::reduced {
namespace {

class IndependentNormals final : public LatentGenerator {
 public:
  double fit_seconds(std::size_t samples, std::size_t outputs) const override {
    return 1e-9 * to_real(samples * outputs);
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    return 20 * fit_seconds(samples, outputs);
  }

  Record fit(const Dataset& data, Seed /*seed*/, const Tick& /*tick*/) override {
    statistics::Moments moments(data.solutions.columns());
    moments.add_rows(data.solutions);
    mean_ = moments.mean();
    deviation_ = moments.standard_deviation();
    return {};
  }

  std::size_t latent_size() const override { return mean_.size(); }

  Matrix<double> sample(std::size_t count, Seed seed) override {
    return decode(sampling::standard_normals(count, latent_size(), seed));
  }

  Matrix<double> decode(const Matrix<double>& latent) override {
    return entrywise(latent, [&](double z, std::size_t k) { return mean_[k] + deviation_[k] * z; });
  }

  std::optional<Matrix<double>> encode(const Matrix<double>& solutions) override {
    return entrywise(solutions, [&](double score, std::size_t k) {
      return deviation_[k] > 0 ? (score - mean_[k]) / deviation_[k] : 0;
    });
  }

  Record save() const override { return {{"mean", mean_}, {"deviation", deviation_}}; }

  void load(const Record& saved) override {
    mean_ = field<std::vector<double>>(saved, "mean");
    deviation_ = field<std::vector<double>>(saved, "deviation");
  }

 private:
  template <class Map>
  static Matrix<double> entrywise(Matrix<double> rows, const Map& map) {
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      for (std::size_t k = 0; k < rows.columns(); ++k) rows(i, k) = map(rows(i, k), k);
    }
    return rows;
  }

  std::vector<double> mean_;
  std::vector<double> deviation_;
};

}  // namespace

GeneratorSpec spec_of(const PcaOptions& options) {
  return {.unconditional = [options](const Conditions&) {
    return on_components(std::make_unique<IndependentNormals>(), options.rank);
  }};
}

GeneratorSpec read_pca(Settings& table, const Accuracy& /*accuracy*/) {
  return spec_of(PcaOptions{.rank = table.count("rank", PcaOptions().rank, {1, 2048})});
}

}  // namespace ensgen::reduced
