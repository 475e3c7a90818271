#pragma once

#include <string>
#include <string_view>

#include "core/matrix.hpp"

namespace ensgen::store {

/// Reads a rectangle of numbers as people and spreadsheets save one. Titles, a header, comments
/// and a first column of labels are passed over. Anything unclear is an InputError that names
/// `file` and the line.
Matrix<double> read_grid(std::string_view text, const std::string& file);

/// From a table, from an HDF5 file with one dataset, or from "FILE.h5:/DATASET".
Matrix<double> read_grid_file(const std::string& name);

}  // namespace ensgen::store
