#pragma once

#include <filesystem>
#include <span>

namespace ensgen::store {

/// Throws InputError if writing `out` would replace one of the inputs, by whatever path, or a file
/// within one that is a folder. An input that has moved away is known by its name.
void require_not_an_input(const std::filesystem::path& out,
                          std::span<const std::filesystem::path> inputs);

}  // namespace ensgen::store
