#pragma once

#include <functional>
#include <optional>
#include <string>

#include "experiment/inputs_case.hpp"
#include "external/black_box.hpp"

// What the problems that show no equation have in common.

namespace ensgen::experiment {

/// `outputs`: a count, or a list of names.
OutputNames read_outputs(Settings& problem, const std::string& stem);

/// Reads a quantity that is one output, by its name or its number from 1.
QuantityReader output_reader(OutputNames names, std::size_t count);

std::optional<double> read_timeout(Settings& problem);

/// The nodes a side, if these are the nodes of a built-in mesh.
std::size_t side_of(const Matrix<double>& points);

/// Starts a solver's case with its parameters. Only a command takes constants that are text.
ProblemCase read_solver_inputs(Settings& root, CaseFiles& files, bool takes_text);

/// Completes it. Each problem gets a solver of its own, which takes the constants too. Outputs have
/// names unless they have coordinates.
void add_solver(ProblemCase& result, Settings& problem, const OutputNames& names,
                const std::function<external::Solver()>& make_solver,
                const Matrix<double>& places = {}, double usual_seconds = 0.01);

}  // namespace ensgen::experiment
