#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ensgen {

static_assert(std::endian::native == std::endian::little, "stored bytes are little-endian");

using Bytes = std::string;

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <Number T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <Number T>
void put(Bytes& bytes, T value) {
  bytes += bytes_of(std::span<const T>(&value, 1));
}

/// Appends a 64-bit length and then the text.
inline void put_text(Bytes& bytes, std::string_view text) {
  put<std::uint64_t>(bytes, text.size());
  bytes += text;
}

/// Reads back what `put` and `put_text` wrote. It only views the bytes, and throws past their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <Number T>
  T number() {
    T value{};
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string_view text() { return take(number<std::uint64_t>()); }

  /// Reads `put_text(bytes, bytes_of(values))`.
  template <Number T>
  std::vector<T> numbers() {
    const std::string_view source = text();
    std::vector<T> values(source.size() / sizeof(T));
    source.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
    return values;
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw std::runtime_error("encoded data ends too early");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace ensgen
