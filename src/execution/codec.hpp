#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>

#include "core/format.hpp"
#include "core/record.hpp"

// Plain structs as Records and back. A member is stored under its own name, so renaming a member of
// a stored answer needs a migration.

namespace ensgen::execution {
namespace codec {

template <class T>
concept Leaf = std::same_as<T, std::string> || std::same_as<T, double> ||
               std::same_as<T, std::vector<double>> || std::same_as<T, Matrix<double>>;

template <class T>
concept Whole = std::integral<T> || std::is_enum_v<T>;

template <class T>
concept SavesItself = requires(const T& value) { T(value.save()); };

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

/// Moves the value into the record.
template <class T>
void write(Record& record, const std::string& name, T& value) {
  if constexpr (Leaf<T>) {
    record.emplace(name, std::move(value));
  } else if constexpr (Whole<T>) {
    record.emplace(name, static_cast<std::int64_t>(value));
  } else if constexpr (std::same_as<T, Record>) {
    nest(record, name, std::move(value));
  } else if constexpr (SavesItself<T>) {
    nest(record, name, value.save());
  } else if constexpr (Optional<T>) {
    if (value) write(record, name, *value);
  } else if constexpr (std::ranges::range<T>) {
    for (std::size_t k = 0; auto& item : value)
      write(record, member(name, std::to_string(++k)), item);
  } else {
    boost::pfr::for_each_field_with_name(
        value, [&](std::string_view own, auto& item) { write(record, member(name, own), item); });
  }
}

/// Moves the value out of the record.
template <class T>
T read(Record& record, const std::string& name) {
  if constexpr (Leaf<T>) {
    return take<T>(record, name);
  } else if constexpr (Whole<T>) {
    return static_cast<T>(field<std::int64_t>(record, name));
  } else if constexpr (std::same_as<T, Record> || SavesItself<T>) {
    return T(take_group(record, name));
  } else if constexpr (Optional<T>) {
    return holds(record, name) ? T(read<typename T::value_type>(record, name)) : T();
  } else if constexpr (std::ranges::range<T>) {
    T items;
    for (std::string own; holds(record, own = member(name, std::to_string(items.size() + 1)));)
      items.push_back(read<typename T::value_type>(record, own));
    return items;
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return T{read<boost::pfr::tuple_element_t<I, T>>(
          record, member(name, boost::pfr::get_name<I, T>()))...};
    }(std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
  }
}

}  // namespace codec

template <class T>
Record to_record(T value) {
  Record record;
  codec::write(record, "", value);
  return record;
}

template <class T>
T from_record(Record record) {
  return codec::read<T>(record, "");
}

/// Sixteen hexadecimal digits that stand for a value in a key.
template <class T>
std::string digest(T value) {
  return formatted("{:016x}", digest_of(encode(to_record(std::move(value)))));
}

}  // namespace ensgen::execution
