#pragma once

#include <string>

#include "store/hdf5_reader.hpp"
#include "store/hdf5_writer.hpp"
#include "training/saved_generator.hpp"

// Fitted generators in results.h5.

namespace ensgen::results {

std::string group_of(const training::GeneratorId& id, const std::string& top = "models");

void write_generator(store::Hdf5Writer& file, const training::GeneratorId& id,
                     const training::SavedGenerator& saved);

/// With its first fit only.
training::SavedGenerator read_generator(const store::Hdf5Reader& file,
                                        const training::GeneratorId& id);

}  // namespace ensgen::results
