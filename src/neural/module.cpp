#include "neural/module.hpp"

extern "C" [[gnu::visibility("default")]] const ensgen::neural::Module ensgen_neural_module{
    .beta_vae = ensgen::neural::make_generator, .cvae = ensgen::neural::make_regressor};
