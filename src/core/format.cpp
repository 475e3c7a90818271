#include "core/format.hpp"

namespace ensgen {

std::string formatted_from(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace ensgen
