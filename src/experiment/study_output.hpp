#pragma once

#include <ostream>

#include <nlohmann/json_fwd.hpp>

#include "experiment/study_errors.hpp"

namespace ensgen::experiment {

store::Table errors_table(const Case& spec, const StudyErrors& errors);

void write_study(store::Hdf5Writer& file, const StudyWork& work, const StudyErrors& errors);

nlohmann::ordered_json summary_of(const Case& spec, const StudyErrors& errors);

void print_errors(std::ostream& out, const Case& spec, const StudyErrors& errors);

}  // namespace ensgen::experiment
