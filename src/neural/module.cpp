#include "neural/module.hpp"

extern "C" [[gnu::visibility("default")]] const ensgen::neural::Module ensgen_neural_module{
    .generator = ensgen::neural::make_generator, .regressor = ensgen::neural::make_regressor};
