#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.hpp"

namespace ensgen::farm {

/// A worker gets one briefing, then batches one at a time, and at last its dismissal. It answers
/// each batch with reports, and may be told to cancel it. A shared request may precede a batch.
/// A worker that gets the signal to stop cancels its own batch, and passes the signal on.
enum class Tag : std::uint8_t { briefing, shared, batch, cancel, dismissal, report, stop };

struct Task {
  Bytes request;
  /// Empty for a fresh start.
  Bytes checkpoint;
};

/// What a rank has done with its batch since its last report.
struct Report {
  enum class State : std::uint8_t { working, finished, cancelled, failed, refused };

  State state = State::working;
  /// Tasks done, with the fraction of an unfinished one, and the time that they took.
  double tasks = 0;
  double seconds = 0;
  std::vector<Bytes> answers;
  /// Of the task after those, or empty.
  Bytes checkpoint;
  /// For `failed`, and for `refused`, which stands for an InputError.
  std::string error;
};

void put_list(Bytes& bytes, const std::vector<Bytes>& items);
std::vector<Bytes> read_list(ByteReader& reader);

Bytes pack(const std::vector<Task>& batch);
std::vector<Task> unpack_batch(std::string_view bytes);

Bytes pack(const Report& report);
Report unpack_report(std::string_view bytes);

}  // namespace ensgen::farm
