#pragma once

#include <string>

#include "report/page.hpp"
#include "report/run.hpp"
#include "report/view.hpp"

// What each kind of run has to say. An answer is the report's first sentence, and `solves` is the
// phrase for what was spent on it.

namespace ensgen::report {

std::string estimate_answer(const Run& run, const std::string& solves);
void add_estimate(Page& page, const Run& run);
void add_sobol_indices(Page& page, const Run& run, const View& view);

std::string study_answer(const Run& run, const std::string& solves);
void add_study(Page& page, const Run& run);

std::string tuning_answer(const Run& run, const std::string& solves);
void add_tuning(Page& page, const Run& run);

void add_losses(Page& page, const Run& run);
void add_residuals(Page& page, const Run& run);

/// fields.xdmf, if the run has fields and they have coordinates.
void write_xdmf(const Run& run);

}  // namespace ensgen::report
