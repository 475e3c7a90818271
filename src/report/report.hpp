#pragma once

#include <filesystem>

namespace ensgen::report {

/// Makes report.html, figures/*.svg and fields.xdmf from the folder's results.h5, summary.json and
/// any residuals.h5. Throws InputError if the folder holds no finished run.
///
/// It never reads /datasets, so the true samples that it shows are those of /samples/solved, for a
/// study as for an estimate.
void write_report(const std::filesystem::path& folder);

}  // namespace ensgen::report
