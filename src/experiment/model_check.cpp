#include "experiment/model_check.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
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
constexpr const char* mixed_key = "model/mixed";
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

/// Whether a change during a run was found, and has not been accepted since.
bool is_mixed(const store::Journal& journal) {
  bool mixed = false;
  for (const std::string& key :
       journal.contains(mixed_key) ? journal.keys() : std::vector<std::string>())
    mixed = key == mixed_key || (mixed && !key.starts_with(accepted_prefix));
  return mixed;
}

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
  const bool changed = have_files_changed();
  if (!problem.same_model) compare_new_servers();

  const std::vector<Record> saved = first_solves();
  const auto failed = Failures::pending(solves_.failed);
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
  } else if (is_mixed(journal)) {
    throw InputError(std::format("the model changed during a run, so {} has solves of two; {}",
                                 solves_.place, cure));
  } else if (changed && !failed) {
    throw InputError(std::format(
        "`problem.command`, its scripts or a template has changed since the solves in {}; {}",
        solves_.place, cure));
  } else {
    begin_repeat(saved, changed ? Change::after_failure : Change::none);
    // What mends a failure is likeliest to change the results near it.
    if (changed && failed && failed->size() == problem.inputs.size())
      saved_.push_back(nearest_solve(*failed));
    hold_answers();
  }
}

bool ModelCheck::have_files_changed() const {
  if (!files_) return false;
  const auto differs = [](const Record& stored, const char* name, std::uint64_t now) {
    return stored.contains(name) &&
           std::bit_cast<std::uint64_t>(field<std::int64_t>(stored, name)) != now;
  };
  if (has_vouched_for(*journal_)) return differs(journal_->read(known_key), "files", *files_);
  return std::ranges::any_of(std::array{"identity", "model"}, [&](const char* key) {
    return journal_->contains(key) && journal_->read(key).contains("model") &&
           differs(journal_->read(key), "model", spec_->problem.format_1_digest());
  });
}

void ModelCheck::compare_new_servers() {
  const ProblemCase& problem = spec_->problem;
  const std::string key = std::format("model/servers/{:016x}", digest_of(packed(problem.servers)));
  if (problem.servers.empty() || journal_->contains(key)) return;
  problem.compare_servers(problem.inputs.draw(sampling::Design::sobol, spec_->seed, 0, 1).values(),
                          problem.noise);
  journal_->append(key, encode({}));
}

Record ModelCheck::nearest_solve(std::span<const double> parameters) const {
  const auto standardised = [&](std::span<const double> values) {
    return spec_->problem.inputs.standardise({1, values.size(), {values.begin(), values.end()}});
  };
  const Matrix<double> centre = standardised(parameters);
  Record nearest;
  double least = INFINITY;
  for (const std::string& key : journal_->keys()) {
    std::optional<Record> solve = solve_under(key);
    if (!solve) continue;
    const double distance = statistics::rms_distance(
        centre.values(), standardised(field<std::vector<double>>(*solve, "parameters")).values());
    if (nearest.empty() || distance < least)
      std::tie(least, nearest) = std::pair(distance, std::move(*solve));
  }
  return nearest;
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
  begin_repeat(first_solves(), Change::during_run);
  hold_answers();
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

void ModelCheck::begin_repeat(const std::vector<Record>& solves, Change change) {
  Matrix<double> values(solves.size(), spec_->problem.outputs);
  for (std::size_t i = 0; i < solves.size(); ++i) values.set_row(i, solution_in(solves[i]));
  saved_.clear();
  for (const std::size_t i : statistics::by_distinctness(values)) saved_.push_back(solves[i]);
  comparison_ = std::make_unique<Repeatability>(values, spec_->problem.output_names.empty(),
                                                spec_->problem.noise);
  if (journal_->contains(noise_key))
    comparison_->allow(field<std::vector<double>>(journal_->read(noise_key), "allowance"));
  change_ = change;
}

void ModelCheck::hold_answers() {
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
    if (change_ == Change::during_run) journal_->append(mixed_key, encode({}));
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
  if (change_ != Change::none) {
    add_note("changed",
             std::format("The command or its files changed {}. The earlier solves were kept, "
                         "because one of them was repeated and agreed. If the change affects any "
                         "others, start again in another folder.",
                         change_ == Change::during_run ? "during a run" : "after a failure"));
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
