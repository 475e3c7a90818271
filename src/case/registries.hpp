#pragma once

#include "case/problem_case.hpp"
#include "core/generator_spec.hpp"

namespace ensgen::cases {

/// By the reader that problems.def has for `problem.kind`.
ProblemCase read_problem(Settings& root, CaseFiles& files);

/// Each one in generators.def, from its own table among these.
Generators read_generators(Settings& tables, const Accuracy& accuracy);

}  // namespace ensgen::cases
