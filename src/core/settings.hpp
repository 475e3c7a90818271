#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ensgen {

/// The finite reals that a key accepts.
struct RealRange {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool open_min = false;
  bool open_max = false;
  /// Whether inf and -inf stand for the ends.
  bool clamps_infinity = false;
};
inline constexpr RealRange any_real{};
/// The largest size of an output, so that its square is finite too.
inline constexpr double largest_output = 1e150;
/// For inputs. It leaves room for the outputs that they give.
inline constexpr RealRange moderate_real{.min = -1e100, .max = 1e100};
inline constexpr RealRange positive{.min = 0, .open_min = true};
inline constexpr RealRange non_negative{.min = 0};
inline constexpr RealRange below_one{.min = 0, .max = 1, .open_max = true};

struct CountRange {
  std::size_t min;
  std::size_t max;
};

/// As a fallback: the key must be given.
inline constexpr std::nullopt_t required = std::nullopt;

/// One table of a case. A part of the program states its keys, their defaults and their ranges by
/// reading them; a key that nobody reads is unknown. Every failure is an InputError that names the
/// file, the line and the key.
class Settings {
 public:
  using Reals = std::vector<double>;
  using Counts = std::vector<std::size_t>;
  using Names = std::vector<std::string>;

  virtual ~Settings() = default;

  virtual double real(std::string_view key, std::optional<double> fallback, RealRange range) = 0;
  virtual Reals reals(std::string_view key, const std::optional<Reals>& fallback,
                      RealRange range) = 0;
  virtual std::size_t count(std::string_view key, std::optional<std::size_t> fallback,
                            CountRange range) = 0;
  virtual Counts counts(std::string_view key, const std::optional<Counts>& fallback,
                        CountRange range) = 0;
  virtual std::string choice(std::string_view key, const std::optional<std::string>& fallback,
                             const Names& allowed) = 0;
  virtual Names choices(std::string_view key, const Names& fallback, const Names& allowed) = 0;
  virtual bool flag(std::string_view key, bool fallback) = 0;
  virtual std::string text(std::string_view key, const std::optional<std::string>& fallback) = 0;
  /// A lone text counts as a list of one.
  virtual Names texts(std::string_view key, const std::optional<Names>& fallback) = 0;

  /// A table of any content, as JSON.
  virtual std::string json(std::string_view key) = 0;

  /// A list of tables, owned by this one; empty if the key is absent. Ask once.
  virtual std::vector<Settings*> tables(std::string_view key) = 0;

  // For a key that takes several kinds of value.
  virtual bool is_table(std::string_view key) const = 0;
  virtual bool is_number(std::string_view key) const = 0;

  /// The table under a key, owned by this one; an empty table if the key is absent.
  virtual Settings& table(std::string_view key) = 0;

  /// The keys that are given, sorted, for a table whose keys the user chooses.
  virtual Names keys() const = 0;

  /// Whether the key is given. Asking makes it a known key.
  virtual bool has(std::string_view key) = 0;

  /// Refuses a key that is not given.
  virtual void require(std::string_view key) = 0;

  /// Refuses the first key, here or below, that nothing has asked for.
  virtual void refuse_unknown_keys() const = 0;

  /// `why` continues a sentence that starts with the key.
  [[noreturn]] virtual void refuse(std::string_view key, const std::string& why) const = 0;
};

/// The names are in the order of the enumerators, and the first is the default.
template <class Enum>
Enum read_enum(Settings& table, std::string_view key, const Settings::Names& names) {
  const std::string name = table.choice(key, names.front(), names);
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

}  // namespace ensgen
