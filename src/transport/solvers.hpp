#pragma once

#include "transport/w1.hpp"

namespace ensgen::transport {

/// For one row or column. It is exact for point masses at the centres.
std::unique_ptr<Solver> line_solver(bool periodic);

/// For at least two rows and two columns.
std::unique_ptr<Solver> grid_solver(std::size_t rows, std::size_t columns, const Options& options);

std::unique_ptr<Solver> fourier_solver(std::size_t rows, std::size_t columns,
                                       const Options& options);

}  // namespace ensgen::transport
