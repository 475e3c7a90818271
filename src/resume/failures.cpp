#include "resume/failures.hpp"

#include <iterator>
#include <set>
#include <sstream>

#include "core/format.hpp"
#include "store/files.hpp"

namespace ensgen::resume {
namespace {

namespace fs = std::filesystem;
using execution::failure_name;

/// Marks a failure that has neither been solved since nor been left out. It holds its parameters.
constexpr const char* pending_mark = "pending";

void keep(const fs::path& folder, const execution::Solved& answer, std::size_t index) {
  const execution::FailedSolve& failure = answer.failures.at(index);
  Record files = failure.files;
  files["failure.txt"] = failure.message + '\n';
  if (answer.solution.empty() && index == 0) {
    std::string numbers;
    for (const double value : answer.parameters) numbers += formatted("{}\n", value);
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

std::string keep_failure(const fs::path& folder, const execution::Solved& answer) {
  keep(folder, answer, 0);
  return answer.failures.front().message;
}

void forget_failure(const fs::path& folder) {
  if (std::error_code stays; remove_all(folder) > 0) remove(folder.parent_path(), stays);
}

std::exception_ptr Failures::operator()(const std::string& label, const execution::Solved& answer) {
  constexpr std::size_t hopeless = 8;
  const fs::path first = folder_ / failure_name(label, 0);
  if (answer.failures.empty()) forget_failure(first);
  for (std::size_t k = 0; k < answer.failures.size(); ++k)
    keep(folder_ / failure_name(label, k), answer, k);
  if (!answer.solution.empty()) {
    any_succeeded_ = true;
    return nullptr;
  }
  const std::runtime_error error(formatted(
      "{} failed. The last: {}.\nIts inputs and log are in {}. Finished solves are saved, and the "
      "same command does only the rest.{}",
      ++failed_ == 1 ? "a solve" : formatted("{} solves", failed_), answer.failures.front().message,
      first.string(),
      mentions_leaving_out_ ? " To go on without them, see `problem.on_failure`." : ""));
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

}  // namespace ensgen::resume
