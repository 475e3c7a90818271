#pragma once

#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "execution/solves.hpp"

namespace ensgen::resume {

/// Saves the files of an answer's first failure in a folder, and returns its message.
std::string keep_failure(const std::filesystem::path& folder, const execution::Solved& answer);

/// Removes such a folder, and the one around it if that is then empty.
void forget_failure(const std::filesystem::path& folder);

/// An Executor's `inspect_solve`, which keeps the files of each failure in a folder of its own.
class Failures {
 public:
  Failures(std::filesystem::path folder, bool mentions_leaving_out)
      : folder_(std::move(folder)), mentions_leaving_out_(mentions_leaving_out) {}

  /// It throws at once if solve after solve fails and none succeeds.
  std::exception_ptr operator()(const std::string& label, const execution::Solved& answer);

  /// If the last run there was stopped by failures that are not yet made good: the parameters of
  /// one of them, which are empty if they are not known.
  static std::optional<std::vector<double>> pending(const std::filesystem::path& folder);

 private:
  std::filesystem::path folder_;
  bool mentions_leaving_out_;
  std::size_t failed_ = 0;
  bool any_succeeded_ = false;
};

}  // namespace ensgen::resume
