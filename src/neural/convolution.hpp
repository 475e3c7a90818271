#pragma once

#include "neural/model.hpp"

namespace ensgen::neural {

// For solutions on a square or cube. Each convolution halves the side, until it is at most 8. They
// have the channels of `hidden`, whose last serves all further ones. A perceptron joins the
// coarsest grid to the latent space.

Network convolutional_encoder(Parameters& parameters, const Options& options, const Task& task,
                              std::size_t codes);
Network convolutional_decoder(Parameters& parameters, const Options& options, const Task& task);

}  // namespace ensgen::neural
