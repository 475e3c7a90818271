#include "experiment/run_folder.hpp"

#include <format>
#include <iostream>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/failures.hpp"
#include "fem/session.hpp"

namespace ensgen::experiment {
namespace {

/// The lines of `a` that `b` lacks.
std::string only_in(const std::string& a, const std::string& b) {
  std::vector<std::string> lines;
  std::istringstream all(a);
  for (std::string line; std::getline(all, line);) {
    if (b.find(line + '\n') == std::string::npos) lines.push_back(std::format("`{:.400}`", line));
  }
  return lines.empty() ? "no such key" : listed(lines);
}

}  // namespace

RunFolder::RunFolder(const Invocation& invocation, const std::string& command, const Case& spec)
    : path_(invocation.out), journal_(journal_path()) {
  claim(command, spec, fem::effective_options(invocation.petsc_options));
}

std::vector<std::filesystem::path> RunFolder::files_in(const std::filesystem::path& folder) {
  return {folder / "errors.csv",  folder / "statistics.csv", folder / "quantities.csv",
          folder / "results.h5",  folder / "summary.json",   folder / "trials.csv",
          folder / "tuned.toml",  folder / "sobol.csv",      folder / "sobol_fields.csv",
          folder / "report.html", folder / "fields.xdmf"};
}

std::filesystem::path RunFolder::journal_path() const {
  std::filesystem::path path = path_ / "journal.ensgen";
  std::error_code unreadable;  // Opening the journal reports that.
  if (std::filesystem::exists(path, unreadable)) return path;
  for (const std::filesystem::path& output : files_in(path_)) {
    if (std::filesystem::exists(output, unreadable)) {
      throw InputError(std::format(
          "{} would be overwritten, and no journal says which run wrote it; choose another --out",
          output.string()));
    }
  }
  return path;
}

void RunFolder::claim(const std::string& command, const Case& spec,
                      const std::string& solver_options) {
  const std::string key = "identity";
  const auto files =
      static_cast<std::int64_t>(spec.data.empty() ? 0 : digest_of(encode(spec.data)));
  Record claimed{{"command", command},
                 {"case", spec.definition()},
                 {"files", files},
                 {"petsc_options", solver_options}};
  if (spec.problem.model) claimed.emplace("model", static_cast<std::int64_t>(*spec.problem.model));
  if (journal_.size() == (journal_.contains(key) ? 1 : 0)) {  // No work yet, so nothing to lose.
    journal_.append(key, encode(claimed));
    return;
  }
  if (!journal_.contains(key)) {
    throw InputError(
        std::format("the journal in {} is damaged where it names its problem; choose another --out",
                    path_.string()));
  }
  Record stored = journal_.read(key);
  stored.insert({{"command", "study"}, {"files", std::int64_t{0}}});  // where the journal has none
  if (const auto& earlier = field<std::string>(stored, "command"); earlier != command) {
    throw InputError(std::format("{} holds the results of `ensgen {}`; choose another --out",
                                 path_.string(), earlier));
  }
  if (stored["files"] != claimed["files"]) {
    throw InputError(std::format(
        "{} belongs to a run whose mesh file, samples, snapshots or served model differ from this "
        "case's; choose another --out",
        path_.string()));
  }
  // Reading it again fills in any key that is newer than the folder.
  const std::string ours = spec.identity();
  const std::string theirs =
      read_case(field<std::string>(stored, "case"), path_.string(), {}, &spec.data).identity();
  if (theirs != ours) {
    throw InputError(
        std::format("{} belongs to a run with {}, but this case has {}; choose another --out",
                    path_.string(), only_in(theirs, ours), only_in(ours, theirs)));
  }
  // Solves to a looser tolerance must not pass for exact ones.
  if (const auto& earlier = field<std::string>(stored, "petsc_options");
      earlier != solver_options) {
    throw InputError(
        std::format("{} was solved with the PETSc options \"{}\", but this run has \"{}\"; give "
                    "the same, or choose another --out",
                    path_.string(), earlier, solver_options));
  }
  if (!spec.problem.model || stored["model"] == claimed["model"]) return;
  require_same_model(spec.problem, failed(), path_.string());
  journal_.append(key, encode(claimed));
}

void require_same_model(const ProblemCase& problem, const std::filesystem::path& failed,
                        const std::string& solves) {
  if (problem.same_model) return;
  if (Failures::are_pending(failed)) {
    std::cerr << std::format(
        "The solver has changed since it failed. The earlier solves in {} are kept; if the change "
        "alters their results too, start again with another --out.\n",
        solves);
    return;
  }
  throw InputError(std::format(
      "`problem.command`, its script or a template has changed since the solves in {}; choose "
      "another --out, or add --set problem.same_model=true if they still hold",
      solves));
}

}  // namespace ensgen::experiment
