#include "resume/model_check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/format.hpp"
#include "core/text.hpp"
#include "external/watching.hpp"
#include "resume/failures.hpp"

namespace ensgen::resume {
namespace {

using execution::Solved;
using Verdict = statistics::Repeatability::Verdict;

constexpr const char* noise_key = "check/noise";
constexpr const char* mixed_key = "check/mixed";
constexpr std::string_view accepted_prefix = "check/accepted/";
constexpr std::string_view changed_prefix = "check/changed/";
constexpr const char* cure =
    "choose another --out, or add --set problem.same_model=true to keep them all the same";

/// Whether a change during a run was found, and has not been accepted since.
bool is_mixed(const store::Journal& journal) {
  if (!journal.contains(mixed_key)) return false;
  bool mixed = false;
  for (const std::string& key : journal.keys())
    mixed = key == mixed_key || (mixed && !key.starts_with(accepted_prefix));
  return mixed;
}

}  // namespace

void refuse_changed_files(const std::string& place) {
  throw input_error(
      "`problem.command`, its scripts or a template has changed since the solves in {}; {}", place,
      cure);
}

ModelCheck::ModelCheck(const cases::UserSolver& solver, store::Journal& journal,
                       execution::FarmExecutor& executor, std::string place,
                       std::filesystem::path failed)
    : solver_(&solver),
      journal_(&journal),
      executor_(&executor),
      place_(std::move(place)),
      failed_(std::move(failed)) {
  if (solver.command) files_ = digest_of_files(*solver.command);
  const bool changed = have_files_changed();
  if (!solver.same_model) compare_new_servers();
  const auto saved =
      std::ranges::count_if(journal.keys(), std::bind_front(&ModelCheck::is_solve, this));
  const auto failure = Failures::pending(failed_);
  if (saved == 0) {
    record_files();
  } else if (solver.same_model) {
    add_note(accepted_prefix,
             formatted("The first {} solves were kept unchecked, as `problem.same_model` asked{}. "
                       "If the model had changed, these results mix two models.",
                       saved, changed ? ", although the command or its files had changed" : ""));
    record_files();
  } else if (is_mixed(journal)) {
    throw input_error("the model changed during a run, so {} has solves of two; {}", place_, cure);
  } else if (!changed) {
    begin_repeat(Change::none);
  } else if (!failure) {
    refuse_changed_files(place_);
  } else if (failure->size() == executor.setup().inputs.size()) {
    // What mends a failure is likeliest to change the results near it.
    begin_repeat(Change::after_failure, nearest_solve(*failure));
  } else {
    begin_repeat(Change::after_failure);
  }
}

std::vector<std::string> ModelCheck::finish() {
  std::optional<std::uint64_t> now;
  try {
    if (solver_->command) now = digest_of_files(*solver_->command);
  } catch (const std::system_error&) {
    now = files_;  // A file that is gone has spoilt no solve.
  }
  if (std::exchange(files_, now) != now) {
    begin_repeat(Change::during_run);
    executor_->run();
  }
  std::vector<std::string> notes;
  for (const std::string& key : journal_->keys()) {
    if (key.starts_with(accepted_prefix) || key.starts_with(changed_prefix))
      notes.push_back(executor_->read<std::string>(key));
  }
  return notes;
}

bool ModelCheck::is_solve(const std::string& key) const {
  return key.starts_with(execution::Solve::prefix(executor_->setup().model_name));
}

bool ModelCheck::have_files_changed() const {
  return files_ && journal_->contains(KnownFiles::key) &&
         executor_->read<KnownFiles>(KnownFiles::key).digest != *files_;
}

void ModelCheck::compare_new_servers() {
  const std::string key = formatted("check/servers/{:016x}", digest_of(packed(solver_->servers)));
  if (solver_->servers.empty() || journal_->contains(key)) return;
  const execution::Setup& setup = executor_->setup();
  solver_->compare_servers(setup.inputs.draw(sampling::Design::sobol, setup.seed, 0, 1).values(),
                           solver_->noise);
  journal_->append(key, encode({}));
}

Solved ModelCheck::nearest_solve(std::span<const double> parameters) const {
  const sampling::Inputs& inputs = executor_->setup().inputs;
  const Matrix<double> centre = inputs.standardise(as_row(parameters));
  Solved nearest;
  double least = INFINITY;
  for (const std::string& key : journal_->keys()) {
    if (!is_solve(key)) continue;
    auto solve = executor_->read<Solved>(key);
    const double distance = statistics::rms_distance(
        centre.values(), inputs.standardise(as_row(solve.parameters)).values());
    if (nearest.solution.empty() || distance < least)
      std::tie(least, nearest) = std::pair(distance, std::move(solve));
  }
  return nearest;
}

/// The oldest show a change at any later time. Those from before an accepted change are not held
/// against the model if there are later ones.
std::vector<Solved> ModelCheck::first_solves() const {
  std::vector<Solved> solves;
  bool accepted = false;
  for (const std::string& key : journal_->keys()) {
    accepted |= key.starts_with(accepted_prefix);
    if ((solves.size() == Repeat::enough_solves && !accepted) || !is_solve(key)) continue;
    if (std::exchange(accepted, false)) solves.clear();
    solves.push_back(executor_->read<Solved>(key));
  }
  return solves;
}

void ModelCheck::begin_repeat(Change change, std::optional<Solved> preferred) {
  change_ = change;
  repeat_ = std::make_unique<Repeat>(executor_->setup(), first_solves(), solver_->noise);
  if (preferred) repeat_->prefer(std::move(*preferred));
  if (journal_->contains(noise_key))
    repeat_->comparison().allow(executor_->read<std::vector<double>>(noise_key));
  executor_->hold_answers_for({repeat_->task(), std::bind_front(&ModelCheck::next_repeat, this)});
}

std::optional<execution::Solve> ModelCheck::next_repeat(const Solved& answer) {
  const std::filesystem::path folder = failed_ / "repeat";
  if (answer.solution.empty()) {
    if (solver_->leaves_out_failures && repeat_->try_another()) return repeat_->task();
    throw std::runtime_error(formatted(
        "a solve that had succeeded failed when it was repeated, to check that the model is the "
        "same: {}.\nIts inputs and log are in {}. Finished solves are saved.",
        keep_failure(folder, answer), folder.string()));
  }
  forget_failure(folder);
  const Verdict verdict = repeat_->compare(answer.solution);
  if (verdict == Verdict::undecided) return repeat_->task();
  if (verdict == Verdict::changed) {
    if (change_ == Change::during_run) journal_->append(mixed_key, encode({}));
    throw input_error("{}; {}. For a noisy solver, see `problem.noise`", repeat_->complaint(place_),
                      cure);
  }
  if (const auto& comparison = repeat_->comparison(); comparison.repeats() > 1)
    journal_->append(noise_key, encode(execution::to_record(comparison.allowance())));
  if (change_ != Change::none) {
    add_note(changed_prefix,
             formatted("The command or its files changed {}. The earlier solves were kept, "
                       "because one of them was repeated and agreed. If the change affects any "
                       "others, start again in another folder.",
                       change_ == Change::during_run ? "during a run" : "after a failure"));
  }
  record_files();
  return std::nullopt;
}

void ModelCheck::add_note(std::string_view prefix, const std::string& text) {
  const std::string key = std::string(prefix) + execution::digest(text);
  if (!journal_->contains(key)) journal_->append(key, encode(execution::to_record(text)));
}

void ModelCheck::record_files() {
  if (files_ && (!journal_->contains(KnownFiles::key) || have_files_changed()))
    journal_->append(KnownFiles::key, encode(execution::to_record(KnownFiles{*files_})));
}

}  // namespace ensgen::resume
