#pragma once

#include <string>

namespace ensgen::neural {

std::string torch_version();

}  // namespace ensgen::neural
