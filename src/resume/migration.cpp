#include "resume/migration.hpp"

#include <fcntl.h>

#include <algorithm>
#include <bit>
#include <map>
#include <regex>

#include "core/format.hpp"
#include "core/text.hpp"
#include "external/watching.hpp"
#include "fem/session.hpp"
#include "resume/model_check.hpp"
#include "store/files.hpp"

// Format 1 differs in these ways.
// - A solve's key is its place in a design, such as "dataset/2/17", and it does not hold its id.
// - A reduced basis is called a frame.
// - A chunk of a study's reference has its moments at the top, and names its quantities by their
//   lines in the case.
// - The digests of a command's files and of a Gmsh mesh are taken otherwise, and the PETSc options
//   lack those that came from files.
// Fits and trials keep their keys and records. Other answers are cheap, and are computed again.

namespace ensgen::resume {
namespace {

namespace fs = std::filesystem;
using execution::Solve;
using execution::Solved;
using sampling::Design;

/// Today's task for each key of a solve.
using Solves = std::map<std::string, Solve>;

std::uint64_t old_digest(const fs::path& path) {
  constexpr std::size_t most_read = 64U << 20U;
  if (!is_directory(path))
    return file_size(path) > most_read ? file_size(path) : digest_of(store::read_text(path));
  std::uint64_t sum = 0;
  for (const fs::path& each : fs::recursive_directory_iterator(path)) {
    if (is_regular_file(each) && each.extension() != ".pyc") sum += old_digest(each);
  }
  return sum;
}

std::uint64_t old_digest(const external::Command& command) {
  Seed digest(digest_of(packed(command.words)));
  for (const fs::path& file : command.placed_files()) digest = digest.child(old_digest(file));
  for (const std::string& word : command.words) {
    const std::optional<fs::path> file = command.file_named(word);
    if (!file) continue;
    digest = digest.child(old_digest(*file));
    if (store::File(*file, O_RDONLY).read(0, 4096).find('\0') == Bytes::npos) break;
  }
  return digest.bits();
}

/// The set that a name such as "folded/2/sobol" stood for.
execution::SolveSet set_named(const std::smatch& parts, execution::Executor& executor) {
  const std::string use = parts[2];
  Design design = Design::random;
  for (const Design each : {Design::sobol, Design::latin_hypercube}) {
    if (use == name_of(each) || parts[4] == name_of(each)) design = each;
  }
  Seed seed = executor.setup().seed.child(use);
  std::size_t first_id = 1;
  if (parts[3].matched) {
    const std::size_t dataset = std::stoul(parts[3]);
    seed = seed.child(dataset);
    first_id +=
        (4 * dataset + (use == "folded" ? 3 : static_cast<std::size_t>(design))) * 1'000'000;
  }
  return {executor, parts[1], seed, design, parts[4].matched ? 8U : 1U, first_id};
}

Solves solves_in(const store::Journal& journal, execution::Executor& executor) {
  const std::regex solve_key(
      "((estimate|tune|dataset|sobol|latin-hypercube|folded|reference)(?:/([0-9]+))?"
      "(?:/(random|sobol|latin-hypercube))?)/([0-9]+)");
  std::map<std::string, execution::SolveSet> sets;
  Solves solves;
  for (const std::string& key : journal.keys()) {
    std::smatch parts;
    if (!std::regex_match(key, parts, solve_key)) continue;
    const auto& set = sets.try_emplace(parts[1], set_named(parts, executor)).first->second;
    const std::size_t row = std::stoul(parts[5]);
    set.draw(row + 1);
    solves.emplace(key, set.task(row));
  }
  return solves;
}

Solved read_solve(const store::Journal& journal, const std::string& key, const Solve& task) {
  Record entry = journal.read(key);
  entry["id"] = narrow<std::int64_t>(task.id);
  return execution::from_record<Solved>(std::move(entry));
}

/// Format 1 cannot show that the mesh and PETSc's options are the same, so a solve is repeated.
/// That would show no change in a file of samples, so those are compared.
void require_same_equation(const store::Journal& journal, const Solves& solves,
                           execution::FarmExecutor& executor) {
  const std::vector<sampling::Distribution>& laws = executor.setup().inputs.laws();
  const bool has_samples = std::ranges::any_of(laws, [](auto& law) { return !!law.samples; });
  std::vector<Solved> first;
  for (const auto& [key, task] : solves) {
    if (first.size() == Repeat::enough_solves && !has_samples) break;
    Solved saved = read_solve(journal, key, task);
    for (std::size_t j = 0; j < laws.size(); ++j) {
      if (laws[j].samples && saved.parameters.at(j) != task.parameters[j])
        throw InputError("the saved solves were drawn from other samples; choose another --out");
    }
    if (saved.solution.size() != executor.setup().model->outputs())
      throw InputError("the saved solves are on another mesh; choose another --out");
    if (first.size() < Repeat::enough_solves) first.push_back(std::move(saved));
  }
  if (first.empty()) return;
  Repeat repeat(executor.setup(), first, std::nullopt);
  executor.hold_answers_for(
      {repeat.task(), [&](const Solved& answer) -> std::optional<Solve> {
         if (repeat.compare(answer.solution) == statistics::Repeatability::Verdict::same) return {};
         throw InputError(repeat.complaint("the stored run") + "; choose another --out");
       }});
  executor.run();
}

/// The new key of a task that is no solve, or none if it is to be computed again.
std::optional<std::string> convert(std::string key, Record& record, const cases::Case& spec) {
  if (const std::size_t at = key.find("/frame/"); at != std::string::npos) {
    record["subspace/vectors"] = take<Matrix<double>>(record, "frame");
    record.erase("frame");
    return key.replace(at, 7, "/basis/");
  }
  if (key.starts_with("reference/")) {
    const auto with_moments_nested = [](Record flat) {
      Record nested{{"quantities", Matrix<double>()}};
      if (auto own = flat.extract("quantities")) nested["quantities"] = std::move(own.mapped());
      nest(nested, "moments", std::move(flat));
      return nested;
    };
    if (record.size() == 1) {  // a checkpoint
      record["moments"] = encode(with_moments_nested(decode(field<Bytes>(record, "moments"))));
    } else {
      record = with_moments_nested(std::move(record));
    }
    if (const std::string old = formatted("{:016x}", spec.hash("study.quantities."));
        key.ends_with(old)) {
      key.replace(key.size() - old.size(), old.size(),
                  execution::digest(specs_of(spec.study.quantities)));
    }
    return key;
  }
  static const std::regex dear("trial/.*|(.*/)?model/[^/]+/[0-9a-f]{16}(/[^/]+)?/[0-9]+/[0-9]+");
  return std::regex_match(key, dear) ? std::optional(key) : std::nullopt;
}

/// `own` has the entries that are new. The key of a command's digest is given.
void rewrite(store::Journal& journal, const Solves& solves, std::map<std::string, Record> own,
             const std::string& files_key, const cases::Case& spec,
             execution::FarmExecutor& executor) {
  const auto& solver = spec.problem.solver;
  if (!solver) require_same_equation(journal, solves, executor);
  if (const Record old = journal.contains(files_key) ? journal.read(files_key) : Record();
      solver && solver->command && old.contains("model")) {
    const bool is_same = std::bit_cast<std::uint64_t>(field<std::int64_t>(old, "model")) ==
                         old_digest(*solver->command);
    const std::uint64_t now = digest_of_files(*solver->command);
    own[KnownFiles::key] = execution::to_record(KnownFiles{is_same ? now : ~now});
  }
  journal.upgrade(own, [&](const std::string& key, Record& record) -> std::optional<std::string> {
    const auto found = solves.find(key);
    if (found == solves.end()) return convert(key, record, spec);
    record["id"] = narrow<std::int64_t>(found->second.id);
    return found->second.key();
  });
}

}  // namespace

void migrate_run(store::Journal& journal, const Identity& now, const cases::Case& spec,
                 execution::FarmExecutor& executor) {
  if (journal.format() != 1) return;
  const Solves solves = solves_in(journal, executor);
  if (has_work(journal)) {
    Record old = stored_identity(journal);
    old.insert({{"command", "study"}, {"files", std::int64_t{0}}});
    const Identity stored{
        field<std::string>(old, "command"), field<std::string>(old, "case"),
        spec.data.contains("mesh/coordinates") && !solves.empty()
            ? now.files
            : std::bit_cast<std::uint64_t>(field<std::int64_t>(old, "files")),
        fem::effective_options(fem::expanded_options(field<std::string>(old, "petsc_options")))};
    require_same(stored, now, spec, journal.path().parent_path());
  }
  rewrite(journal, solves, {{identity_key, execution::to_record(now)}}, identity_key, spec,
          executor);
}

void migrate_rows(store::Journal& journal, const std::vector<Solve>& rows, Seed model,
                  const cases::Case& spec, execution::FarmExecutor& executor) {
  if (journal.format() != 1) return;
  Solves solves;
  for (const Solve& row : rows) {
    Seed hash = model;
    for (const double value : row.parameters)
      hash = hash.child(std::bit_cast<std::uint64_t>(value));
    const std::string key = formatted("{}/{:016x}", row.id, hash.bits());
    if (journal.contains(key)) solves.emplace(key, row);
  }
  rewrite(journal, solves, {}, "model", spec, executor);
}

}  // namespace ensgen::resume
