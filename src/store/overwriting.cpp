#include "store/overwriting.hpp"

#include <algorithm>
#include <format>

#include "core/error.hpp"

namespace ensgen::store {

namespace fs = std::filesystem;

void require_not_an_input(const fs::path& out, std::span<const fs::path> inputs) {
  std::error_code absent;
  const fs::path real = canonical(out, absent);
  if (absent) return;
  for (const fs::path& input : inputs) {
    bool is_input = !exists(input, absent) && input.filename() == real.filename();
    for (fs::path within = real; within.has_relative_path(); within = within.parent_path())
      is_input |= equivalent(within, input, absent);
    if (!is_input) continue;
    throw InputError(std::format("writing {} would overwrite the input {}; choose another --out",
                                 out.string(), input.string()));
  }
}

void require_not_a_result(const fs::path& out) {
  std::error_code absent;
  const fs::path real = canonical(out, absent);
  const fs::path folder = real.parent_path();
  if (absent ||
      !(exists(folder / "summary.json", absent) || exists(folder / "journal.ensgen", absent)) ||
      std::ranges::count(results_in(folder), real) == 0) {
    return;
  }
  throw InputError(std::format("--out {} would overwrite the run's results", out.string()));
}

std::vector<fs::path> results_in(const fs::path& folder) {
  std::vector<fs::path> files = residual_results_in(folder);
  for (const char* name : {"errors.csv", "statistics.csv", "quantities.csv", "results.h5",
                           "summary.json", "status.json", "trials.csv", "tuned.toml", "sobol.csv",
                           "sobol_fields.csv", "report.html", "fields.xdmf"}) {
    files.push_back(folder / name);
  }
  return files;
}

std::vector<fs::path> residual_results_in(const fs::path& folder) {
  return {folder / "residuals.h5", folder / "residuals.csv", folder / "latent_residuals.csv"};
}

}  // namespace ensgen::store
