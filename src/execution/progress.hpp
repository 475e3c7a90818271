#pragma once

#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "core/tick.hpp"
#include "execution/stage.hpp"

namespace ensgen::execution {

/// Each stage's estimate is corrected by its own measured pace, or by the whole run's if it has
/// not started. Empty until something has been measured.
std::optional<double> seconds_left(const std::vector<Stage>& stages, double elapsed);

/// "42 s", "3 min 20 s" or "2 h 05 min".
std::string duration_text(double seconds);

/// Rewrites one line on a terminal. Elsewhere it writes plain lines, ever more rarely.
class ProgressLine {
 public:
  ProgressLine(std::ostream& out, bool terminal) : out_(&out), terminal_(terminal) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void update(const std::vector<Stage>& stages);
  void finish(const std::vector<Stage>& stages);

 private:
  void show(const std::vector<Stage>& stages, const std::string& ending);

  std::ostream* out_;
  bool terminal_;
  bool shown_ = false;
  Stopwatch clock_;
  double next_ = 0.5;
};

/// `status.json`, which says how a run is doing and can be read at any time.
class StatusFile {
 public:
  /// Without a path, it writes nothing.
  explicit StatusFile(std::filesystem::path path) : path_(std::move(path)) {}

  /// Says "running", at once and then every two seconds.
  void update(const std::vector<Stage>& stages);

  /// A file that cannot be written is no reason to end a run, so then the old one is removed.
  void write(const std::vector<Stage>& stages, std::string_view state,
             const std::string& message = {}) const noexcept;

 private:
  std::filesystem::path path_;
  Stopwatch clock_;
  double next_ = 0;
};

}  // namespace ensgen::execution
