#pragma once

#include <string>
#include <vector>

#include "sampling/design.hpp"
#include "tuning/search.hpp"

namespace ensgen::tuning {

struct Options {
  std::string generator;
  Method method = Method::bayesian;
  std::size_t trials = 40;
  /// Trials that are chosen together, and so can run side by side.
  std::size_t parallel = 4;
  /// Of the dataset.
  std::size_t size = 500;
  std::size_t folds = 1;
  bool by_validation_loss = false;
  /// By which a conditional generator draws parameters.
  sampling::Design generated_design = sampling::Design::sobol;

  /// The hyperparameter for each range. One that is a list comes once for each entry.
  std::vector<std::string> keys;
  std::vector<Range> ranges;
  /// Its present value.
  std::vector<double> start;
};

}  // namespace ensgen::tuning
