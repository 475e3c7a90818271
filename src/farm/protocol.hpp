#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.hpp"

#include <boost/pfr/core.hpp>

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

/// Appends a number, a text, a list or a plain struct of those.
template <class T>
Bytes pack(const T& value, Bytes bytes = {}) {
  if constexpr (Number<T>) {
    put(bytes, value);
  } else if constexpr (std::same_as<T, Bytes>) {
    put_text(bytes, value);
  } else if constexpr (std::is_aggregate_v<T>) {
    boost::pfr::for_each_field(value, [&](auto& item) { bytes = pack(item, std::move(bytes)); });
  } else {
    put(bytes, value.size());
    for (const auto& item : value) bytes = pack(item, std::move(bytes));
  }
  return bytes;
}

template <class T>
void unpack_into(T& value, ByteReader& reader) {
  if constexpr (Number<T>) {
    value = reader.number<T>();
  } else if constexpr (std::same_as<T, Bytes>) {
    value = reader.text();
  } else if constexpr (std::is_aggregate_v<T>) {
    boost::pfr::for_each_field(value, [&](auto& item) { unpack_into(item, reader); });
  } else {
    value.resize(reader.number<std::size_t>());
    for (auto& item : value) unpack_into(item, reader);
  }
}

template <class T>
T unpack(std::string_view bytes) {
  ByteReader reader(bytes);
  T value;
  unpack_into(value, reader);
  return value;
}

}  // namespace ensgen::farm
