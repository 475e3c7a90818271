#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace ensgen::store {

/// Throws InputError if writing `out` would replace one of the inputs, by whatever path, or a file
/// within one that is a folder. An input that has moved away is known by its name.
void require_not_an_input(const std::filesystem::path& out,
                          std::span<const std::filesystem::path> inputs);

/// Throws InputError if `out` is a result in the folder of any run.
void require_not_a_result(const std::filesystem::path& out);

/// The outputs that a run may write in its folder.
std::vector<std::filesystem::path> results_in(const std::filesystem::path& folder);

/// Those of them that `ensgen residual` adds.
std::vector<std::filesystem::path> residual_results_in(const std::filesystem::path& folder);

}  // namespace ensgen::store
