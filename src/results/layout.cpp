#include "results/layout.hpp"

#include <algorithm>
#include <array>

#include "core/format.hpp"
#include "store/overwriting.hpp"

namespace ensgen::results {
namespace {

namespace fs = std::filesystem;

constexpr std::array outputs{file::residuals,
                             file::residual_samples,
                             file::latent_residuals,
                             file::errors,
                             file::statistics,
                             file::quantities,
                             file::results,
                             file::summary,
                             file::status,
                             file::trials,
                             file::tuned,
                             file::sobol,
                             file::sobol_fields,
                             file::report,
                             file::fields,
                             file::field_links};

}  // namespace

void require_not_a_result(const fs::path& out) {
  std::error_code absent;
  const fs::path real = canonical(out, absent);
  const fs::path folder = real.parent_path();
  if (absent ||
      !(exists(folder / file::summary, absent) || exists(folder / file::journal, absent)) ||
      !std::ranges::contains(outputs, real.filename())) {
    return;
  }
  throw input_error("--out {} would overwrite the run's results", out.string());
}

void require_usable(const fs::path& folder, std::span<const fs::path> inputs) {
  for (const char* name : outputs) store::require_not_an_input(folder / name, inputs);
  std::error_code unreadable;  // Opening the journal reports that.
  if (exists(folder / file::journal, unreadable)) return;
  for (const char* name : outputs) {
    if (!exists(folder / name, unreadable)) continue;
    throw input_error(
        "{} would be overwritten, and no journal says which run wrote it; choose another --out",
        (folder / name).string());
  }
}

void remove_residuals(const fs::path& folder) {
  if (!exists(folder / file::residuals)) return;
  for (const char* name : {file::residuals, file::residual_samples, file::latent_residuals})
    remove(folder / name);
}

}  // namespace ensgen::results
