#include "resume/identity.hpp"

#include <algorithm>
#include <sstream>

#include "core/format.hpp"
#include "core/text.hpp"
#include "execution/codec.hpp"
#include "fem/session.hpp"

namespace ensgen::resume {
namespace {

/// The lines of `a` that `b` lacks.
std::string only_in(const std::string& a, const std::string& b) {
  std::vector<std::string> lines;
  std::istringstream all(a);
  for (std::string line; std::getline(all, line);) {
    if (!b.contains(line + '\n')) lines.push_back(formatted("`{:.400}`", line));
  }
  return lines.empty() ? "no such key" : listed(lines);
}

}  // namespace

Identity identity_of(const cases::Case& spec, std::string command,
                     const std::string& petsc_options) {
  return {std::move(command), spec.definition(), spec.digest_of_data(),
          fem::effective_options(petsc_options)};
}

Seed model_digest(const cases::Case& spec, const std::string& petsc_options) {
  const std::string files = spec.data.empty() ? "" : std::to_string(spec.digest_of_data());
  const std::string lines = spec.identity();
  return Seed(0)
      .child(files + lines.substr(0, lines.rfind("seed = ")))
      .child(fem::effective_options(petsc_options));
}

void require_same(const Identity& stored, const Identity& now, const cases::Case& spec,
                  const std::filesystem::path& folder) {
  const std::string place = folder.string();
  if (stored.command != now.command) {
    throw input_error("{} holds the results of `ensgen {}`; choose another --out", place,
                      stored.command);
  }
  if (stored.files != now.files) {
    throw input_error(
        "{} belongs to a run whose mesh file, samples, snapshots or served model differ from this "
        "case's; choose another --out",
        place);
  }
  // Reading it again fills in any key that is newer than the folder.
  const std::string ours = spec.identity();
  const std::string theirs = cases::read_case(stored.definition, place, {}, &spec.data).identity();
  if (theirs != ours) {
    throw input_error("{} belongs to a run with {}, but this case has {}; choose another --out",
                      place, only_in(theirs, ours), only_in(ours, theirs));
  }
  // Solves to a looser tolerance must not pass for exact ones.
  if (stored.petsc_options != now.petsc_options) {
    throw input_error(
        "{} was solved with the PETSc options \"{}\", but this run has \"{}\"; give "
        "the same, or choose another --out",
        place, stored.petsc_options, now.petsc_options);
  }
}

Record stored_identity(const store::Journal& journal) {
  if (journal.contains(identity_key)) return journal.read(identity_key);
  throw input_error("the journal in {} is damaged where it names its problem; choose another --out",
                    journal.path().parent_path().string());
}

void claim(store::Journal& journal, const Identity& now, const cases::Case& spec) {
  if (has_work(journal)) {
    require_same(execution::from_record<Identity>(stored_identity(journal)), now, spec,
                 journal.path().parent_path());
  } else {
    journal.append(identity_key, encode(execution::to_record(now)));
  }
}

bool has_work(const store::Journal& journal) {
  return std::ranges::any_of(journal.keys(), [](const std::string& key) {
    return key != identity_key && !key.starts_with(check_prefix);
  });
}

}  // namespace ensgen::resume
