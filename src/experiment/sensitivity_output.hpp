#pragma once

#include <ostream>
#include <string>

#include "experiment/sensitivity.hpp"
#include "store/hdf5_writer.hpp"

namespace ensgen::experiment {

/// A row for each parameter of each named output and each quantity.
store::Table sobol_table(const Case& spec, const Sensitivity& found);

/// A row for each node, without its coordinates.
store::Table sobol_field_table(const Case& spec, const Sensitivity& found);

void write_sensitivity(store::Hdf5Writer& file, const Case& spec, const Sensitivity& found);

/// The largest indices of the first few scalars.
void print_sensitivity(std::ostream& out, const Case& spec, const Sensitivity& found);

}  // namespace ensgen::experiment
