#include "core/record.hpp"

#include <utility>

#include "core/seed.hpp"

namespace ensgen {
namespace {

void write(Bytes& bytes, const std::string& text) { put_text(bytes, text); }
void read(ByteReader& reader, std::string& text) { text = reader.text(); }

template <Number T>
void write(Bytes& bytes, T number) {
  put(bytes, number);
}
template <Number T>
void read(ByteReader& reader, T& number) {
  number = reader.number<T>();
}

template <class T>
void write(Bytes& bytes, const std::vector<T>& values) {
  put_text(bytes, bytes_of<T>(values));
}
template <class T>
void read(ByteReader& reader, std::vector<T>& values) {
  values = reader.numbers<T>();
}

template <class T>
void write(Bytes& bytes, const Matrix<T>& matrix) {
  put<std::uint64_t>(bytes, matrix.rows());
  put<std::uint64_t>(bytes, matrix.columns());
  put_text(bytes, bytes_of(matrix.values()));
}
template <class T>
void read(ByteReader& reader, Matrix<T>& matrix) {
  const auto rows = reader.number<std::uint64_t>();
  const auto columns = reader.number<std::uint64_t>();
  std::vector<T> values = reader.numbers<T>();
  if (std::uint64_t size = 0;
      __builtin_mul_overflow(rows, columns, &size) || size != values.size()) {
    throw std::runtime_error("a record holds a matrix of the wrong size");
  }
  matrix = Matrix<T>(rows, columns, std::move(values));
}

template <std::size_t Index = 0>
Value read_value(ByteReader& reader, std::uint8_t tag) {
  if constexpr (Index == std::variant_size_v<Value>) {
    throw std::runtime_error("a record holds a value of unknown type");
  } else {
    if (tag != Index) return read_value<Index + 1>(reader, tag);
    std::variant_alternative_t<Index, Value> value{};
    read(reader, value);
    return value;
  }
}

}  // namespace

bool holds(const Record& record, const std::string& name) {
  const auto first = record.lower_bound(name + '/');
  return record.contains(name) || (first != record.end() && first->first.starts_with(name + '/'));
}

void nest(Record& outer, const std::string& group, Record inner) {
  for (auto& [name, value] : inner) outer.insert_or_assign(member(group, name), std::move(value));
}

Record subrecord(const Record& outer, const std::string& group) {
  const std::string prefix = member(group, "");
  Record inner;
  for (const auto& [name, value] : outer) {
    if (name.starts_with(prefix)) inner.emplace(name.substr(prefix.size()), value);
  }
  return inner;
}

Record take_group(Record& outer, const std::string& group) {
  const std::string prefix = member(group, "");
  Record inner;
  for (auto at = outer.lower_bound(prefix); at != outer.end() && at->first.starts_with(prefix);) {
    auto entry = outer.extract(at++);
    entry.key().erase(0, prefix.size());
    inner.insert(std::move(entry));
  }
  return inner;
}

std::uint64_t digest_of(std::string_view bytes) {
  Seed digest(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    digest = digest.child(word);
  }
  return digest.bits();
}

Bytes encode(const Record& record) {
  Bytes bytes;
  put<std::uint64_t>(bytes, record.size());
  for (const auto& [name, value] : record) {
    put_text(bytes, name);
    put(bytes, static_cast<std::uint8_t>(value.index()));
    std::visit([&](const auto& held) { write(bytes, held); }, value);
  }
  return bytes;
}

Record decode(std::string_view bytes) {
  ByteReader reader(bytes);
  Record record;
  for (auto left = reader.number<std::uint64_t>(); left > 0; --left) {
    const std::string_view name = reader.text();
    const auto tag = reader.number<std::uint8_t>();
    record.emplace(name, read_value(reader, tag));
  }
  return record;
}

}  // namespace ensgen
