#pragma once

#include <cstddef>
#include <exception>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/record.hpp"
#include "store/table.hpp"

namespace ensgen::experiment {

/// On a rank: puts a failed solve into the answer of its task.
void add_failure(Record& answer, const SolveFailure& failure, const std::string& parameters);

/// Saves the files of an answer's failure in a folder, and returns its message.
std::string keep_failure(const std::filesystem::path& folder, const Record& answer);

/// Removes such a folder, and the one around it if that is then empty.
void forget_failure(const std::filesystem::path& folder);

/// On the master: the solves of a user's solver that failed.
class Failures {
 public:
  /// Each failure's files go to a folder in this one.
  Failures(std::filesystem::path folder, bool leaves_out)
      : folder_(std::move(folder)), leaves_out_(leaves_out) {}

  /// For Step::vet. It throws at once if solve after solve fails and none succeeds.
  std::exception_ptr vet(const std::string& key, const Bytes& answer);

  /// If the last run there was stopped by failures that are not yet made good: the parameters of
  /// one of them, which are empty if they are not known.
  static std::optional<std::vector<double>> pending(const std::filesystem::path& folder);

  /// Any thread calls it for each saved answer that a result rests on. Throws InputError if that
  /// stands in for a failed solve, and the case does not allow it.
  void note(const std::string& key, const Record& answer);

  /// Of those noted so far, whose keys start so.
  std::size_t left_out(const std::string& prefix = "") const;

  /// `solve` and `message`, for those that were left out.
  store::Table table() const;

  /// The table, with a column that counts them if there are any.
  store::Table marked(store::Table table) const;

 private:
  std::filesystem::path folder_;
  bool leaves_out_;
  std::size_t failed_ = 0;
  bool any_succeeded_ = false;
  mutable std::mutex mutex_;
  std::map<std::string, std::string> left_out_;
};

/// What each output says, if any solves were left out.
std::string left_out_warning(std::size_t count);

}  // namespace ensgen::experiment
