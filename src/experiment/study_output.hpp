#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "experiment/progress.hpp"
#include "experiment/study_errors.hpp"
#include "experiment/study_work.hpp"

namespace ensgen::experiment {

void write_errors(const std::filesystem::path& path, const StudyCase& study,
                  const StudyErrors& errors);

void write_results(const std::filesystem::path& path, const StudyWork& work,
                   const StudyErrors& errors, const std::string& petsc_options);

void write_study_summary(const std::filesystem::path& path, const StudyCase& study,
                         const StudyErrors& errors, const std::vector<Stage>& stages,
                         double seconds);

void print_errors(std::ostream& out, const StudyCase& study, const StudyErrors& errors);

}  // namespace ensgen::experiment
