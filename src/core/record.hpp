#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/bytes.hpp"
#include "core/matrix.hpp"

namespace ensgen {

/// An alternative's position is its tag in stored journals, so new ones go at the end.
using Value = std::variant<std::string, std::int64_t, double, std::vector<double>, Matrix<double>,
                           Matrix<float>>;

/// Named values: what a task is asked, what it answers, and what becomes an HDF5 group.
/// A slash in a name makes a subgroup.
using Record = std::map<std::string, Value, std::less<>>;

template <class T>
const T& field(const Record& record, std::string_view name) {
  const auto found = record.find(name);
  const T* value = found == record.end() ? nullptr : std::get_if<T>(&found->second);
  if (value == nullptr) throw std::runtime_error("a record lacks `" + std::string(name) + "`");
  return *value;
}

/// Moves a value out of the record, and leaves an empty one.
template <class T>
T take(Record& record, std::string_view name) {
  field<T>(record, name);
  return std::get<T>(std::move(record.find(name)->second));
}

/// "group/name", or just the name in the group "".
inline std::string member(const std::string& group, std::string_view name) {
  return group.empty() ? std::string(name) : (group + '/').append(name);
}

/// Whether there is a value or a group of that name.
bool holds(const Record& record, const std::string& name);

/// Moves every value of `inner` into `outer`, under "group/".
void nest(Record& outer, const std::string& group, Record inner);

/// A copy of the values under "group/", without that prefix.
Record subrecord(const Record& outer, const std::string& group);

/// Likewise, but it moves them.
Record take_group(Record& outer, const std::string& group);

/// Stands for the bytes in a run's folder, so it must never change.
std::uint64_t digest_of(std::string_view bytes);

Bytes encode(const Record& record);
Record decode(std::string_view bytes);

}  // namespace ensgen
