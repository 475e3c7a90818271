#pragma once

#include <optional>
#include <string>
#include <vector>

#include "estimate/options.hpp"
#include "transport/w1.hpp"

namespace ensgen::study {

struct Options {
  std::vector<std::size_t> sizes;  // ascending
  std::size_t datasets = 4;
  std::size_t generated = 1000;
  std::size_t repetitions = 10;
  std::size_t reference = 10'000;
  sampling::Design reference_design = sampling::Design::sobol;

  // What is compared.
  std::vector<sampling::Design> baselines{sampling::Design::random};  // random first, and always
  std::vector<std::string> generators;                                // unconditional
  std::vector<std::string> estimators;
  /// For the estimators. Each has its own generator and solves, and gives only a mean and a spread.
  estimate::Options estimate;

  std::optional<transport::Method> w1;
  /// At most two, whose distributions are compared.
  std::vector<estimate::NamedQuantity> quantities;
};

}  // namespace ensgen::study
