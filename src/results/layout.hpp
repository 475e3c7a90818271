#pragma once

#include <filesystem>
#include <span>

// The files of a run's folder. docs/files.md says what each holds.

namespace ensgen::results {

namespace file {

inline constexpr const char* journal = "journal.ensgen";
inline constexpr const char* failed = "failed";
inline constexpr const char* status = "status.json";
inline constexpr const char* summary = "summary.json";
inline constexpr const char* results = "results.h5";
inline constexpr const char* statistics = "statistics.csv";
inline constexpr const char* quantities = "quantities.csv";
inline constexpr const char* sobol = "sobol.csv";
inline constexpr const char* sobol_fields = "sobol_fields.csv";
inline constexpr const char* errors = "errors.csv";
inline constexpr const char* trials = "trials.csv";
inline constexpr const char* tuned = "tuned.toml";
inline constexpr const char* residuals = "residuals.h5";
inline constexpr const char* residual_samples = "residuals.csv";
inline constexpr const char* latent_residuals = "latent_residuals.csv";
inline constexpr const char* report = "report.html";
inline constexpr const char* fields = "fields.xdmf";
inline constexpr const char* field_links = "fields.xdmf.h5";

}  // namespace file

/// Throws InputError if `out` is a result in the folder of any run.
void require_not_a_result(const std::filesystem::path& out);

/// Throws InputError if a run in this folder would replace one of its inputs, or results whose
/// journal is gone.
void require_usable(const std::filesystem::path& folder,
                    std::span<const std::filesystem::path> inputs);

/// Those that `ensgen residual` added, which describe the generators of earlier results.
void remove_residuals(const std::filesystem::path& folder);

}  // namespace ensgen::results
