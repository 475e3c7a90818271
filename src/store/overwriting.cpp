#include "store/overwriting.hpp"

#include "core/format.hpp"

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
    throw input_error("writing {} would overwrite the input {}; choose another --out", out.string(),
                      input.string());
  }
}

}  // namespace ensgen::store
