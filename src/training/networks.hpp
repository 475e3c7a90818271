#pragma once

#include "core/generator_spec.hpp"
#include "neural/options.hpp"

namespace ensgen::training {

/// A neural generator. LibTorch is loaded only when one is made.
GeneratorSpec read_network(neural::Kind kind, Settings& table);

}  // namespace ensgen::training
