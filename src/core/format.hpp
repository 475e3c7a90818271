#pragma once

#include <format>
#include <string>

#include "core/error.hpp"

namespace ensgen {

std::string formatted_from(std::string_view pattern, std::format_args arguments);

/// std::format, compiled once. Inline, it takes seconds to compile in each file that calls it.
template <class... Arguments>
std::string formatted(std::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return formatted_from(pattern.get(), std::make_format_args(arguments...));
}

template <class... Arguments>
InputError input_error(std::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return InputError(formatted(pattern, std::forward<Arguments>(arguments)...));
}

}  // namespace ensgen
