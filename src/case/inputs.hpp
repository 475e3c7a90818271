#pragma once

#include <string>
#include <vector>

#include "case/problem_case.hpp"

namespace ensgen::cases {

/// A parameter as a case states it. A law from samples has only its `source` so far.
struct Parameter {
  std::string name;
  sampling::Distribution law;
  // Where to point if something is wrong with it.
  const Settings* table;
  std::string key;
};

struct ParameterList {
  std::vector<Parameter> uncertain;
  std::vector<Constant> constants;
};

/// The list `parameter`. Unless laws are needed, one that is not given has no `quantile`.
ParameterList read_parameters(Settings& root, bool needs_laws);

/// Reads the files of samples, and the list `correlation`.
sampling::Inputs read_inputs(Settings& root, std::vector<Parameter> parameters, CaseFiles& files);

}  // namespace ensgen::cases
