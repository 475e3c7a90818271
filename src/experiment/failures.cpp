#include "experiment/failures.hpp"

#include <algorithm>
#include <format>
#include <iterator>
#include <set>
#include <sstream>

#include "store/files.hpp"

namespace ensgen::experiment {
namespace {

namespace fs = std::filesystem;

/// Marks a failure that has neither been solved since nor been left out. It holds its
/// parameters.
constexpr const char* pending_mark = "pending";

std::vector<Record> failures_in(const Record& answer) {
  std::vector<Record> all;
  while (answer.contains(std::format("failures/{}/message", all.size() + 1))) {
    all.push_back(subrecord(answer, std::format("failures/{}", all.size() + 1)));
  }
  return all;
}

std::string name_of(std::string key, std::size_t attempt) {
  std::ranges::replace(key, '/', '-');
  return attempt == 0 ? key : std::format("{}.{}", key, attempt + 1);
}

void keep(const fs::path& folder, const Record& failure, const Record* pending) {
  Record files = subrecord(failure, "files");
  files["failure.txt"] = field<std::string>(failure, "message") + '\n';
  if (pending != nullptr) {
    std::string numbers;
    for (const double value : field<std::vector<double>>(*pending, "parameters"))
      numbers += std::format("{}\n", value);
    files[pending_mark] = numbers;
  }
  remove_all(folder);
  create_directories(folder);
  for (const auto& [name, value] : files) {
    const auto& text = std::get<std::string>(value);
    store::publish_text(folder / name, [&](std::ostream& out) { out << text; });
  }
}

}  // namespace

void add_failure(Record& answer, const SolveFailure& failure, const std::string& parameters) {
  Record entry{{"message", std::format("{}, at {}", failure.what(), parameters)}};
  nest(entry, "files", {failure.files().begin(), failure.files().end()});
  nest(answer, std::format("failures/{}", failures_in(answer).size() + 1), std::move(entry));
}

std::string keep_failure(const fs::path& folder, const Record& answer) {
  const Record failure = failures_in(answer).at(0);
  keep(folder, failure, &answer);
  return field<std::string>(failure, "message");
}

void forget_failure(const fs::path& folder) {
  if (std::error_code stays; remove_all(folder) > 0) remove(folder.parent_path(), stays);
}

std::exception_ptr Failures::vet(const std::string& key, const Bytes& answer) {
  constexpr std::size_t hopeless = 8;
  const Record decoded = decode(answer);
  const bool solved = decoded.contains("solution");
  const std::vector<Record> failures = failures_in(decoded);
  const fs::path first = folder_ / name_of(key, 0);
  if (failures.empty()) forget_failure(first);
  for (std::size_t k = 0; k < failures.size(); ++k) {
    keep(folder_ / name_of(key, k), failures[k], !solved && k == 0 ? &decoded : nullptr);
  }
  any_succeeded_ |= solved;
  if (solved) return nullptr;

  const std::runtime_error error(std::format(
      "{} failed. The last: {}.\nIts inputs and log are in {}. Finished solves are saved, and the "
      "same command does only the rest.{}",
      ++failed_ == 1 ? "a solve" : std::format("{} solves", failed_),
      field<std::string>(failures.front(), "message"), first.string(),
      leaves_out_ ? "" : " To go on without them, see `problem.on_failure`."));
  if (failed_ >= hopeless && !any_succeeded_) throw std::runtime_error(error);
  return std::make_exception_ptr(error);
}

std::optional<std::vector<double>> Failures::pending(const fs::path& folder) {
  std::error_code absent;
  std::set<fs::path> marks;
  for (const fs::path& each : fs::directory_iterator(folder, absent)) {
    if (exists(each / pending_mark)) marks.insert(each / pending_mark);
  }
  if (marks.empty()) return std::nullopt;
  std::istringstream numbers(store::read_text(*marks.begin()));
  return std::vector<double>(std::istream_iterator<double>(numbers), {});
}

void Failures::note(const std::string& key, const Record& answer) {
  for (std::size_t k = 0; const Record& failure : failures_in(answer)) {
    if (!leaves_out_) {
      throw InputError(
          std::format("{} holds solves that stand in for failed ones; set `problem.on_failure` to "
                      "\"leave-out\", "
                      "or choose another --out",
                      folder_.parent_path().string()));
    }
    const std::scoped_lock lock(mutex_);
    left_out_[name_of(key, k++)] = field<std::string>(failure, "message");
  }
}

std::size_t Failures::left_out(const std::string& prefix) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count_if(left_out_, [start = name_of(prefix, 0)](const auto& each) {
    return each.first.starts_with(start);
  });
}

store::Table Failures::table() const {
  const std::scoped_lock lock(mutex_);
  using Row = std::pair<std::string, std::string>;
  const std::vector<Row> rows(left_out_.begin(), left_out_.end());
  return {store::column_of("solve", rows, &Row::first),
          store::column_of("message", rows, &Row::second)};
}

store::Table Failures::marked(store::Table table) const {
  if (left_out() == 0) return table;
  const std::size_t rows = std::visit(std::ranges::size, table.at(0).cells);
  table.push_back({"solves_left_out", std::vector(rows, narrow<std::int64_t>(left_out()))});
  return table;
}

std::string left_out_warning(std::size_t count) {
  return std::format(
      "{} failed solves are left out, so this describes only inputs for which the solver succeeds.",
      count);
}

}  // namespace ensgen::experiment
