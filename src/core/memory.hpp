#pragma once

#include <string>

namespace ensgen {

/// Throws InputError, with both figures, if `what` needs more bytes than this process may have.
void require_memory(double bytes, const std::string& what);

/// "340 MB", "2.1 GB"
std::string bytes_text(double bytes);

}  // namespace ensgen
