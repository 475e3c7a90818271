#include "resume/migration.hpp"

#include <fcntl.h>

#include <algorithm>
#include <bit>
#include <map>
#include <regex>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "external/watching.hpp"
#include "fem/session.hpp"
#include "results/layout.hpp"
#include "resume/failures.hpp"
#include "resume/model_check.hpp"
#include "store/hdf5_reader.hpp"
#include "study/reference.hpp"

// Format 1 differs in these ways.
// - A solve's key is its place in a design, such as "dataset/2/17", and it does not hold its id.
// - A reduced basis is called a frame, and the keys of fits and trials lack the generated design.
// - A chunk of a study's reference has its moments at the top, and names its quantities by their
//   lines in the case.
// - The digest of a command's files is taken otherwise. That of a Gmsh mesh cannot be taken again,
//   and the PETSc options lack those from files, so for the built-in equation work is repeated.
// Answers other than solves, bases, fits, trials and chunks are cheap, and are computed again.

namespace ensgen::resume {
namespace {

namespace fs = std::filesystem;
using execution::from_record;
using execution::Solve;
using execution::Solved;
using sampling::Design;

/// Today's task for each key of a solve.
using TasksByKey = std::map<std::string, Solve>;

[[noreturn]] void refuse(const Continuation& run, std::string_view what) {
  throw input_error("{} belongs to a run with {}; choose another --out", run.place, what);
}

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
    if (!store::File(*file, O_RDONLY).read(0, 4096).contains('\0')) break;
  }
  return digest.bits();
}

/// Random for any other word.
Design design_named(const std::string& word) {
  for (const Design each : {Design::sobol, Design::latin_hypercube}) {
    if (word == name_of(each)) return each;
  }
  return Design::random;
}

/// The set that a name such as "folded/2/sobol" stood for.
execution::SolveSet set_named(const std::smatch& parts, execution::Executor& executor) {
  const std::string use = parts[2];
  const Design design = design_named(parts[parts[4].matched ? 4 : 2]);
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

TasksByKey solves_in(const Continuation& run) {
  const std::regex solve_key(
      "((estimate|tune|dataset|sobol|latin-hypercube|folded|reference)(?:/([0-9]+))?"
      "(?:/(random|sobol|latin-hypercube))?)/([0-9]+)");
  std::map<std::string, execution::SolveSet> sets;
  TasksByKey solves;
  for (const std::string& key : run.journal.keys()) {
    std::smatch parts;
    if (!std::regex_match(key, parts, solve_key)) continue;
    if (!sets.contains(parts[1])) sets.emplace(parts[1], set_named(parts, run.executor));
    const execution::SolveSet& set = sets.at(parts[1]);
    const std::size_t row = std::stoul(parts[5]);
    set.draw(row + 1);
    solves.emplace(key, set.task(row));
  }
  return solves;
}

Solved read_solve(const Continuation& run, const std::string& key) {
  Record entry = run.journal.read(key);
  entry["id"] = std::int64_t{1};
  return from_record<Solved>(std::move(entry));
}

study::Tally tally_in(Record flat) {
  return {statistics::Moments(flat), flat.contains("quantities")
                                         ? take<Matrix<double>>(flat, "quantities")
                                         : Matrix<double>()};
}

void require_same_solve(const Continuation& run, const TasksByKey& solves) {
  std::vector<Solved> first;
  for (auto at = solves.begin(); at != solves.end() && first.size() < Repeat::enough_solves; ++at)
    first.push_back(read_solve(run, at->first));
  if (first.empty()) return;
  if (first[0].solution.size() != run.spec.problem.outputs) refuse(run, "another mesh");
  Repeat repeat(run.executor.setup(), first, std::nullopt);
  const auto again = from_record<Solved>(run.executor.evaluate(repeat.task()));
  if (repeat.compare(again.solution) != statistics::Repeatability::Verdict::same)
    throw InputError(repeat.complaint(run.place) + "; choose another --out");
}

/// Its quantities show a change of the mesh that no value at a node does.
void require_same_chunk(const Continuation& run) {
  const std::regex chunk_key(R"(reference/([a-z-]+)/([0-9]+)/([0-9]+)\+([0-9]+)(?:/(.+))?)");
  const std::string own = formatted("{:016x}", run.spec.hash("study.quantities."));
  std::vector<std::string> keys = run.journal.keys();
  std::ranges::stable_partition(keys, [&](const std::string& key) { return key.ends_with(own); });
  for (const std::string& key : keys) {
    std::smatch parts;
    if (!std::regex_match(key, parts, chunk_key)) continue;
    const std::size_t set = std::stoul(parts[2]);
    study::ReferenceChunk chunk{
        set,
        {design_named(parts[1]), run.spec.seed.child("reference").child(set).bits(),
         std::stoul(parts[3]), std::stoul(parts[4])}};
    if (parts[5] == own) chunk.quantities = specs_of(run.spec.study.quantities);
    const study::Tally before = tally_in(run.journal.read(key));
    const auto now = from_record<study::Tally>(run.executor.evaluate(chunk));
    const auto agree = [](std::span<const double> a, std::span<const double> b) {
      return a.size() == b.size() && statistics::rms_distance(a, b) <= 1e-9 * statistics::rms(a);
    };
    if (!agree(before.moments.mean(), now.moments.mean())) refuse(run, "another mesh");
    for (std::size_t k = 0; k < chunk.quantities.size(); ++k) {
      if (!agree(before.quantities.column(k), now.quantities.column(k)))
        refuse(run, "another mesh");
    }
    return;
  }
}

/// The digest of a case with a Gmsh mesh stood for its files of samples too. Returns whether those
/// are known to be the same, which only the results of a finished run can show.
bool require_same_samples(const Continuation& run, const TasksByKey& solves) {
  const Record samples = subrecord(run.spec.data, "samples");
  if (const fs::path path = run.journal.path().parent_path() / results::file::results;
      exists(path)) {
    const Record stored = store::Hdf5Reader(path).read("case_files");
    if (stored.at("mesh/coordinates") != run.spec.data.at("mesh/coordinates"))
      refuse(run, "another mesh");
    if (subrecord(stored, "samples") != samples) refuse(run, "other samples");
    return true;
  }
  if (samples.empty()) return true;
  const std::vector<sampling::Distribution>& laws = run.spec.problem.inputs.laws();
  for (const auto& [key, task] : solves) {
    const Solved saved = read_solve(run, key);
    for (std::size_t j = 0; j < laws.size(); ++j) {
      if (laws[j].samples && saved.parameters.at(j) != task.parameters[j])
        refuse(run, "other samples");
    }
  }
  return false;
}

/// The new key of a task that is no solve, or none if it is to be computed again.
std::optional<std::string> convert(std::string key, Record& record, const cases::Case& spec) {
  if (const std::size_t at = key.find("/frame/"); at != std::string::npos) {
    record["subspace/vectors"] = take<Matrix<double>>(record, "frame");
    record.erase("frame");
    return key.replace(at, 7, "/basis/");
  }
  if (key.starts_with("reference/")) {
    if (record.size() == 1) {  // a checkpoint
      record["moments"] =
          encode(execution::to_record(tally_in(decode(field<Bytes>(record, "moments")))));
    } else {
      record = execution::to_record(tally_in(std::move(record)));
    }
    const std::string old = formatted("{:016x}", spec.hash("study.quantities."));
    if (!key.ends_with(old)) return key;
    return key.replace(key.size() - old.size(), old.size(),
                       execution::digest(specs_of(spec.study.quantities)));
  }
  static const std::regex fit(
      "trial/([^/]+)/.*|(?:.*/)?model/([^/]+)/[0-9a-f]{16}(?:/[^/]+)?/[0-9]+/[0-9]+");
  std::smatch parts;
  if (!std::regex_match(key, parts, fit)) return std::nullopt;

  const bool draws = !!spec.generators.at(parts.str(1) + parts.str(2)).conditional;
  return draws ? key + key_suffix(spec.estimate.generated_design) : key;
}

/// The entry for a command's files, whose old digest is under that key.
std::map<std::string, Record> known_files(const Continuation& run, const std::string& key) {
  const auto& solver = run.spec.problem.solver;
  const Record old = run.journal.contains(key) ? run.journal.read(key) : Record();
  if (!solver || !solver->command || !old.contains("model") || run.journal.size() == 1) return {};
  const bool is_same = std::bit_cast<std::uint64_t>(field<std::int64_t>(old, "model")) ==
                       old_digest(*solver->command);
  if (!is_same && !solver->same_model && !Failures::pending(run.failed))
    refuse_changed_files(run.place);
  const std::uint64_t now = digest_of_files(*solver->command);
  return {{KnownFiles::key, execution::to_record(KnownFiles{is_same ? now : ~now})}};
}

void rewrite(const Continuation& run, const TasksByKey& solves,
             const std::map<std::string, Record>& entries, bool keeps_chunks) {
  run.journal.upgrade(entries, [&](const std::string& key, Record& record) {
    if (const auto found = solves.find(key); found != solves.end()) {
      record["id"] = narrow<std::int64_t>(found->second.id);
      return std::optional(found->second.key());
    }
    return keeps_chunks || !key.starts_with("reference/") ? convert(key, record, run.spec)
                                                          : std::nullopt;
  });
}

}  // namespace

void migrate_run(const Continuation& run, const Identity& now) {
  if (run.journal.format() != 1) return;
  const bool has_mesh_file = run.spec.data.contains("mesh/coordinates");
  TasksByKey solves;
  bool keeps_chunks = true;
  if (has_work(run.journal)) {
    Record old = stored_identity(run.journal);
    old.insert({{"command", "study"}, {"files", std::int64_t{0}}});
    const Identity stored{
        field<std::string>(old, "command"), field<std::string>(old, "case"),
        has_mesh_file ? now.files : std::bit_cast<std::uint64_t>(field<std::int64_t>(old, "files")),
        fem::effective_options(fem::expanded_options(field<std::string>(old, "petsc_options")))};
    require_same(stored, now, run.spec, run.place);
    solves = solves_in(run);
    if (has_mesh_file) keeps_chunks = require_same_samples(run, solves);
    if (!run.spec.problem.solver) require_same_solve(run, solves);
    if (has_mesh_file || solves.empty()) require_same_chunk(run);
  }
  std::map<std::string, Record> entries = known_files(run, identity_key);
  entries[identity_key] = execution::to_record(now);
  rewrite(run, solves, entries, keeps_chunks);
}

void migrate_rows(const Continuation& run, const std::vector<Solve>& rows, Seed model) {
  if (run.journal.format() != 1) return;
  TasksByKey own;  // whose key has this model's digest
  TasksByKey all;
  std::set<std::size_t> ids;
  for (const std::string& key : run.journal.keys()) {
    if (key == "model" || key.starts_with("checkpoint/")) continue;
    Solve task{run.executor.setup().model_name, read_solve(run, key).parameters, 0,
               std::stoul(key)};
    if (task.id <= rows.size() && rows[task.id - 1].parameters == task.parameters)
      task = rows[task.id - 1];
    Seed hash = model;
    for (const double value : task.parameters)
      hash = hash.child(std::bit_cast<std::uint64_t>(value));
    if (key == formatted("{}/{:016x}", task.id, hash.bits())) own.emplace(key, task);
    if (task.parameters.size() == run.spec.problem.inputs.size()) all.emplace(key, task);
    ids.insert(task.id);
  }
  // A row that is there twice shows two models, which a repeated solve could not tell apart.
  const bool is_equation = !run.spec.problem.solver;
  if (own.empty() && is_equation && all.size() == ids.size()) own = all;
  if (own.empty() && !ids.empty()) refuse(run, "another problem");
  if (is_equation) require_same_solve(run, own);
  rewrite(run, own, known_files(run, "model"), false);
}

}  // namespace ensgen::resume
