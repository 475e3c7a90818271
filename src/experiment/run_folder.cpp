#include "experiment/run_folder.hpp"

#include <algorithm>
#include <format>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/model_check.hpp"
#include "fem/session.hpp"
#include "store/overwriting.hpp"

namespace ensgen::experiment {
namespace {

constexpr const char* identity_key = "identity";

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
    : path_(invocation.out), journal_(journal_path(invocation, spec)) {
  claim(command, spec, fem::effective_options(invocation.petsc_options));
}

bool has_work(const store::Journal& journal) {
  return std::ranges::any_of(journal.keys(), [](const std::string& key) {
    return key != identity_key && !ModelCheck::owns(key);
  });
}

std::filesystem::path RunFolder::journal_path(const Invocation& invocation,
                                              const Case& spec) const {
  for (const std::filesystem::path& output : store::results_in(path_)) {
    store::require_not_an_input(output, spec.input_files);
    store::require_not_an_input(output, {&invocation.subject, 1});
  }
  std::filesystem::path path = path_ / "journal.ensgen";
  std::error_code unreadable;  // Opening the journal reports that.
  if (std::filesystem::exists(path, unreadable)) return path;
  for (const std::filesystem::path& output : store::results_in(path_)) {
    if (std::filesystem::exists(output, unreadable)) {
      throw InputError(std::format(
          "{} would be overwritten, and no journal says which run wrote it; choose another --out",
          output.string()));
    }
  }
  return path;
}

void RunFolder::record_identity() { journal_.append(identity_key, encode(identity_)); }

void RunFolder::claim(const std::string& command, const Case& spec,
                      const std::string& solver_options) {
  const std::string key = identity_key;
  identity_ = {{"command", command},
               {"case", spec.definition()},
               {"files", spec.digest_of_data()},
               {"petsc_options", solver_options}};
  if (!has_work(journal_)) {
    record_identity();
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
  // Until a check has vouched for a stored journal, its digest may be of a mesh's facets in another
  // order, and its options may name a file. A repeated solve then decides.
  const bool is_unsure = ModelCheck::would_repeat_for_an_equation(journal_);
  if (stored["files"] != identity_["files"] && !(is_unsure && spec.problem.mesh)) {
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
      fem::effective_options(is_unsure ? fem::expanded_options(earlier) : earlier) !=
      solver_options) {
    throw InputError(
        std::format("{} was solved with the PETSc options \"{}\", but this run has \"{}\"; give "
                    "the same, or choose another --out",
                    path_.string(), earlier, solver_options));
  }
}

}  // namespace ensgen::experiment
