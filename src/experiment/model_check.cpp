#include "experiment/model_check.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "experiment/failures.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {
namespace {

using statistics::Repeatability;

constexpr const char* known_key = "model/known";
constexpr const char* noise_key = "model/noise";
constexpr std::string_view accepted_prefix = "model/accepted/";

constexpr const char* cure =
    "choose another --out, or add --set problem.same_model=true to keep them all the same";

const std::vector<double>& solution_in(const Record& solve) {
  return field<std::vector<double>>(solve, "solution");
}

bool is_solve(const Record& entry) {
  return entry.contains("solution") && entry.contains("parameters");
}

bool has_vouched_for(const store::Journal& journal) { return journal.contains(known_key); }

Record request_for(const Record& solve) {
  return solve_request(field<std::vector<double>>(solve, "parameters"), count_field(solve, "id"));
}

}  // namespace

ModelCheck::ModelCheck(const Case& spec, store::Journal& journal, Plan& plan, Solves solves)
    : spec_(&spec), journal_(&journal), plan_(&plan), solves_(std::move(solves)) {
  const ProblemCase& problem = spec.problem;
  // The built-in equation depends on nothing but the case and PETSc's options.
  if (problem.snapshots || (problem.has_equation() && has_vouched_for(journal))) return;
  if (problem.digest_of_files) files_ = problem.digest_of_files();
  const Record known = has_vouched_for(journal) ? journal.read(known_key) : Record();
  const bool changed = files_ && known.contains("files") &&
                       field<std::int64_t>(known, "files") != static_cast<std::int64_t>(*files_);

  std::vector<Record> saved = first_solves();
  if (saved.empty()) {
    vouch();
  } else if (problem.same_model) {
    const auto count = std::ranges::count_if(
        journal.keys(), [&](const std::string& key) { return solve_under(key).has_value(); });
    add_note(
        "accepted",
        std::format("The first {} solves were kept unchecked, as `problem.same_model` asked{}. "
                    "If the model had changed, these results mix two models.",
                    count, changed ? ", although the command or its files had changed" : ""));
    vouch();
  } else if (changed && !Failures::are_pending(solves_.failed)) {
    throw InputError(std::format(
        "`problem.command`, its script or a template has changed since the solves in {}; {}",
        solves_.place, cure));
  } else {
    begin_repeat(std::move(saved), changed ? "after a failure" : "");
  }
}

bool ModelCheck::would_repeat_for_an_equation(const store::Journal& journal) {
  return !has_vouched_for(journal) &&
         std::ranges::any_of(journal.keys(),
                             [&](const std::string& key) { return is_solve(journal.read(key)); });
}

void ModelCheck::finish() {
  if (!files_) return;
  std::optional<std::uint64_t> now;
  try {
    now = spec_->problem.digest_of_files();
  } catch (const std::system_error&) {
    return;  // A file that is gone has spoilt no solve.
  }
  if (std::exchange(files_, now) == now) return;
  begin_repeat(first_solves(), "during a run");
  plan_->run();
}

std::optional<Record> ModelCheck::solve_under(const std::string& key) const {
  if (!solves_.include(key)) return std::nullopt;
  Record entry = journal_->read(key);
  if (!is_solve(entry)) return std::nullopt;
  if (!entry.contains("id")) {  // A stored solve may lack it, and its key ends in its row.
    std::int64_t row = 0;
    std::from_chars(&key[key.rfind('/') + 1], &key[key.size()], row);
    entry.emplace("id", row + 1);
  }
  return entry;
}

/// The oldest show a change at any later time. Those from before an accepted change are not held
/// against the model if there are later ones.
std::vector<Record> ModelCheck::first_solves() const {
  constexpr std::size_t most = 8;
  std::vector<Record> solves;
  bool accepted = false;
  const std::vector<std::string> keys = journal_->keys();
  for (const std::string& key : keys) {
    accepted |= key.starts_with(accepted_prefix);
    if (solves.size() == most && !accepted) continue;
    std::optional<Record> solve = solve_under(key);
    if (!solve) continue;
    if (std::exchange(accepted, false)) solves.clear();
    solves.push_back(std::move(*solve));
  }
  return solves;
}

void ModelCheck::begin_repeat(std::vector<Record> solves, std::string change) {
  Matrix<double> values(solves.size(), spec_->problem.outputs);
  for (std::size_t i = 0; i < solves.size(); ++i) values.set_row(i, solution_in(solves[i]));
  saved_.clear();
  for (const std::size_t i : statistics::by_distinctness(values))
    saved_.push_back(std::move(solves[i]));
  comparison_.emplace(values, spec_->problem.output_names.empty(), spec_->problem.noise);
  if (journal_->contains(noise_key))
    comparison_->allow(field<std::vector<double>>(journal_->read(noise_key), "allowance"));
  change_ = std::move(change);
  plan_->hold_answers_for(
      {request_for(saved_.back()), [this](const Record& answer) { return next_request(answer); }});
}

std::optional<Record> ModelCheck::next_request(const Record& answer) {
  const ProblemCase& problem = spec_->problem;
  if (!answer.contains("solution")) {
    if (problem.leaves_out_failures && saved_.size() > 1 && comparison_->repeats() == 0) {
      saved_.pop_back();
      return request_for(saved_.back());
    }
    throw std::runtime_error(std::format(
        "a solve that had succeeded failed when it was repeated, to check that the model is the "
        "same: "
        "{}.\nIts inputs and log are in {}. Finished solves are saved.",
        keep_failure(solves_.failed / "repeat", answer), (solves_.failed / "repeat").string()));
  }
  forget_failure(solves_.failed / "repeat");
  const std::vector<double>& before = solution_in(saved_.back());
  const auto [verdict, output] = comparison_->add(before, solution_in(answer));
  if (verdict == Repeatability::Verdict::undecided && !problem.has_equation())
    return request_for(saved_.back());
  if (verdict != Repeatability::Verdict::same) {
    const std::string name = problem.output_names.empty()
                                 ? std::format("node {}", output + 1)
                                 : std::format("`{}`", problem.output_names.all()[output]);
    throw InputError(std::format(
        "the model has changed since the solves in {}: repeating one gave {} for {}, where it gave "
        "{} before; {}",
        solves_.place, solution_in(answer)[output], name, before[output],
        problem.has_equation() ? "choose another --out"
                               : std::format("{}. For a noisy solver, see `problem.noise`", cure)));
  }
  if (comparison_->repeats() > 1)
    journal_->append(noise_key, encode({{"allowance", comparison_->allowance()}}));
  if (!change_.empty()) {
    add_note(
        "changed",
        std::format("The command or its files changed {}. The earlier solves were kept, because "
                    "one of them was repeated and agreed.",
                    change_));
  }
  vouch();
  return std::nullopt;
}

void ModelCheck::add_note(const std::string& kind, const std::string& text) {
  const std::string key = std::format("model/{}/{:016x}", kind, Seed(0).child(text).bits());
  if (!journal_->contains(key)) journal_->append(key, encode({{"note", text}}));
}

void ModelCheck::vouch() {
  if (!has_vouched_for(*journal_)) solves_.on_vouching();
  Record known;
  if (files_) known.emplace("files", static_cast<std::int64_t>(*files_));
  if (!has_vouched_for(*journal_) || journal_->read(known_key) != known)
    journal_->append(known_key, encode(known));
}

std::vector<std::string> ModelCheck::notes() const {
  std::vector<std::string> all;
  for (const std::string& key : journal_->keys()) {
    if (key.starts_with(accepted_prefix) || key.starts_with("model/changed/"))
      all.push_back(field<std::string>(journal_->read(key), "note"));
  }
  return all;
}

}  // namespace ensgen::experiment
