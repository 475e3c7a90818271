#include "results/residuals.hpp"

#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "results/layout.hpp"
#include "statistics/moments.hpp"
#include "store/hdf5_writer.hpp"

namespace ensgen::results {

using LatentRow = training::ResidualAnalysis::LatentRow;
using SampleRow = training::ResidualAnalysis::SampleRow;

void write_residuals(const std::filesystem::path& folder, const training::ResidualAnalysis& found) {
  const std::vector<SampleRow>& samples = found.samples;
  const store::Table of_samples{{"generator", mapped(samples, &SampleRow::generator)},
                                {"sample", mapped(samples, &SampleRow::sample)},
                                {"error", mapped(samples, &SampleRow::error)},
                                {"residual", mapped(samples, &SampleRow::residual)},
                                {"predicted", mapped(samples, &SampleRow::predicted)},
                                {"sensitivity", mapped(samples, &SampleRow::sensitivity)}};
  const std::vector<LatentRow>& latent = found.latent;
  const store::Table of_latent{{"generator", mapped(latent, &LatentRow::generator)},
                               {"points", mapped(latent, &LatentRow::points)},
                               {"step", mapped(latent, &LatentRow::step)},
                               {"residual", mapped(latent, &LatentRow::residual)},
                               {"predicted", mapped(latent, &LatentRow::predicted)},
                               {"least", mapped(latent, &LatentRow::least)}};
  store::write_csv(folder / file::residual_samples, of_samples);
  store::write_csv(folder / file::latent_residuals, of_latent);
  store::write_hdf5(folder / file::residuals, [&](store::Hdf5Writer& file) {
    file.write("samples", of_samples);
    file.write("latent", of_latent);
  });
}

void print_residuals(std::ostream& out, const training::GeneratorId& id,
                     const training::ResidualAnalysis& found) {
  out << formatted("{} (size {}, dataset {})\n", id.generator, id.size, id.dataset);
  statistics::Moments squares(3);
  std::vector<double> sensitive;
  for (const SampleRow& row : found.samples) {
    if (row.generator != id.generator) continue;
    squares.add(std::array{row.error * row.error, row.residual * row.residual,
                           row.predicted * row.predicted});
    sensitive.push_back(row.sensitivity);
  }
  if (!sensitive.empty()) {
    const std::vector<double>& mean = squares.mean();
    out << formatted(
        "  Reconstructions: error {:.3g}, residual {:.3g}, by the second variation {:.3g}\n"
        "  Sensitivities: from {:.3g} to {:.3g}\n",
        std::sqrt(mean[0]), std::sqrt(mean[1]), std::sqrt(mean[2]), std::ranges::min(sensitive),
        std::ranges::max(sensitive));
  }
  const auto shown = [](double value) {
    return std::isnan(value) ? "-" : formatted("{:.3g}", value);
  };
  constexpr std::string_view line = "  {:<12}{:>8}{:>12}{:>12}{:>12}\n";
  out << formatted(line, "points", "step", "residual", "predicted", "least");
  for (const LatentRow& row : found.latent) {
    if (row.generator != id.generator) continue;
    out << formatted(line, row.points, shown(row.step), shown(row.residual), shown(row.predicted),
                     shown(row.least));
  }
  out << '\n';
}

}  // namespace ensgen::results
