#pragma once

#include <functional>
#include <optional>
#include <string>

#include "case/inputs.hpp"
#include "external/black_box.hpp"

// What the problems that show no equation have in common.

namespace ensgen::cases {

inline constexpr std::size_t most_outputs = 10'000'000;

/// `outputs`: a count, or a list of names.
OutputNames read_outputs(Settings& problem, const std::string& stem);

/// For a solver that tells their number.
OutputNames output_names(Settings& problem, std::size_t count);

/// The values of all the parameters. A text has 0 in its place.
std::vector<double> with_constants(std::span<const double> inputs,
                                   const std::vector<Constant>& constants);

std::optional<double> read_timeout(Settings& problem);

/// Sets the outputs of a problem whose model is a black box.
void describe_outputs(ProblemCase& result, external::BlackBox& box);

/// Starts a solver's case with its parameters. Only a command takes constants that are text.
ProblemCase read_solver_inputs(Settings& root, CaseFiles& files, bool takes_text);

/// Completes it. Each problem gets a solver of its own, which takes the constants too. Outputs have
/// names unless they have coordinates.
UserSolver& add_solver(ProblemCase& result, Settings& problem, const OutputNames& names,
                       const std::function<external::Solver()>& make_solver,
                       const Matrix<double>& places = {}, double usual_seconds = 0.01);

}  // namespace ensgen::cases
