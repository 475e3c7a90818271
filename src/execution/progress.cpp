#include "execution/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "core/text.hpp"
#include "store/files.hpp"

namespace ensgen::execution {

std::optional<double> seconds_left(const std::vector<Stage>& stages, double elapsed) {
  double seconds = 0;
  double work_done = 0;
  for (const Stage& stage : stages) {
    seconds += stage.seconds;
    work_done += stage.work_done;
  }
  if (seconds <= 0 || work_done <= 0) return std::nullopt;

  double left = 0;
  for (const Stage& stage : stages) {
    const double pace = stage.work_done > 0 ? stage.seconds / stage.work_done : seconds / work_done;
    left += pace * std::max(0.0, stage.work - stage.work_done);
  }
  return left * elapsed / seconds;  // The ranks have worked `seconds / elapsed` at a time.
}

std::string duration_text(double seconds) {
  const long long whole = std::llround(seconds);
  if (whole < 10) return formatted("{:.1f} s", seconds);
  if (whole < 100) return formatted("{} s", whole);
  if (whole < 3600) return formatted("{} min {:02} s", whole / 60, whole % 60);
  return formatted("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

ProgressLine::~ProgressLine() {
  if (terminal_ && shown_) *out_ << '\n';
}

void ProgressLine::update(const std::vector<Stage>& stages) {
  const double elapsed = clock_.seconds();
  if (elapsed < next_) return;
  next_ = elapsed + (terminal_ ? 0.25 : std::clamp(elapsed / 4, 2.0, 60.0));
  const std::optional<double> left = seconds_left(stages, elapsed);
  show(stages, left ? formatted("about {} left", duration_text(*left)) : "starting");
}

void ProgressLine::finish(const std::vector<Stage>& stages) {
  show(stages, "done in " + duration_text(clock_.seconds()));
  if (terminal_) *out_ << '\n';
  shown_ = false;
}

void ProgressLine::show(const std::vector<Stage>& stages, const std::string& ending) {
  const auto parts = mapped(stages, [](const Stage& stage) {
    return formatted("{} {}/{}", stage.name, stage.reused + stage.computed, stage.total);
  });
  const std::string line = listed(parts) + "; " + ending;
  // On a terminal, wrapping is off while the line is written, so that `\r` finds its start.
  *out_ << (terminal_ ? "\r\033[K\033[?7l" + line + "\033[?7h" : line + '\n') << std::flush;
  shown_ = true;
}

void StatusFile::update(const std::vector<Stage>& stages) {
  if (clock_.seconds() < next_) return;
  write(stages, "running");
  next_ = clock_.seconds() + 2;
}

void StatusFile::write(const std::vector<Stage>& stages, std::string_view state,
                       const std::string& message) const noexcept try {
  if (path_.empty()) return;
  using Json = nlohmann::ordered_json;
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  Json status{{"state", state},
              {"updated", formatted("{:%FT%TZ}", now)},
              {"host", store::host_name()},
              {"process", getpid()},
              {"seconds", std::llround(clock_.seconds())}};
  if (const auto left = seconds_left(stages, clock_.seconds()); left && state != "finished") {
    status["seconds_left"] = std::llround(*left);
  }
  if (!message.empty()) status["message"] = message;
  for (const Stage& stage : stages) {
    status["stages"][stage.name] = {
        {"done", stage.reused + stage.computed}, {"total", stage.total}, {"reused", stage.reused}};
  }
  store::publish_text(path_, [&](std::ostream& out) {
    out << status.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  });
} catch (const std::exception&) {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace ensgen::execution
