#include "case/toml_settings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

#include "case/toml_text.hpp"
#include "core/format.hpp"

namespace ensgen::cases {
namespace {

constexpr std::string_view override_flag = "--set ";

std::string place(const toml::source_region& source) {
  std::string file = source.path ? *source.path : "the case";
  if (file.starts_with(override_flag)) return file;
  return formatted("{}:{}", file, std::max<toml::source_index>(source.begin.line, 1));
}

std::optional<double> number_in(const toml::node& node) {
  if (const auto* integer = node.as_integer()) return to_real(integer->get());
  return node.value_exact<double>();
}

template <class Table>
auto find_key(Table& table, std::string_view key) {
  if (const auto exact = table.find(key); exact != table.end()) return exact;
  return std::find_if(table.begin(), table.end(),
                      [&](const auto& entry) { return folded(entry.first.str()) == folded(key); });
}

class TomlSettings final : public Settings {
 public:
  /// `table` is null for a table that is absent; `source` then says where it would belong.
  TomlSettings(const toml::table* table, toml::source_region source, std::string prefix)
      : table_(table), source_(std::move(source)), prefix_(std::move(prefix)) {}

  Resolved resolved() const {
    Resolved all = resolved_;
    for (const auto& [name, child] : children_) {
      for (const auto& [key, text] : child->resolved()) all[key_text(name) + '.' + key] = text;
    }
    for (const auto& [name, items] : lists_) {
      if (!items.empty()) all[key_text(name)] = toml_text(mapped(items, &TomlSettings::resolved));
    }
    return all;
  }

  double real(std::string_view key, std::optional<double> fallback, RealRange range) override {
    return value(key, fallback, [&](const toml::node& node) { return as_real(key, node, range); });
  }

  Reals reals(std::string_view key, const std::optional<Reals>& fallback,
              RealRange range) override {
    return list(key, fallback, [&](const toml::node& node) { return as_real(key, node, range); });
  }

  std::size_t count(std::string_view key, std::optional<std::size_t> fallback,
                    CountRange range) override {
    return value(key, fallback, [&](const toml::node& node) { return as_count(key, node, range); });
  }

  Counts counts(std::string_view key, const std::optional<Counts>& fallback,
                CountRange range) override {
    return list(key, fallback, [&](const toml::node& node) { return as_count(key, node, range); });
  }

  std::string choice(std::string_view key, const std::optional<std::string>& fallback,
                     const Names& allowed) override {
    return value(key, fallback,
                 [&](const toml::node& node) { return as_choice(key, node, allowed); });
  }

  Names choices(std::string_view key, const Names& fallback, const Names& allowed) override {
    return list(key, std::optional(fallback),
                [&](const toml::node& node) { return as_choice(key, node, allowed); });
  }

  bool flag(std::string_view key, bool fallback) override {
    return value(key, std::optional(fallback), [&](const toml::node& node) {
      if (!node.is_boolean()) refuse_value(key, node, "true or false");
      return node.as_boolean()->get();
    });
  }

  std::string text(std::string_view key, const std::optional<std::string>& fallback) override {
    return value(key, fallback, [&](const toml::node& node) { return as_text(key, node); });
  }

  Names texts(std::string_view key, const std::optional<Names>& fallback) override {
    if (const toml::node* node = peek(key); node != nullptr && node->is_string()) {
      return value(key, fallback, [&](const toml::node& own) { return Names{as_text(key, own)}; });
    }
    return list(key, fallback, [&](const toml::node& node) { return as_text(key, node); });
  }

  /// It is resolved to its JSON, in quotes.
  std::string json(std::string_view key) override {
    return value(key, std::optional<std::string>("{}"), [&](const toml::node& node) {
      if (!node.is_table()) return as_text(key, node);
      std::ostringstream text;
      text << toml::json_formatter(node);
      return text.str();
    });
  }

  std::vector<Settings*> tables(std::string_view key) override {
    const toml::node* node = find(key);
    if (node == nullptr) return {};
    if (!node->is_array_of_tables()) {
      refuse_value(key, *node, formatted("a list of tables, each under [[{}]]", path(key)));
    }
    std::vector<Settings*> all;
    auto& items = lists_[std::string(key)];
    for (const toml::node& item : *node->as_array()) {
      items.push_back(std::make_unique<TomlSettings>(
          item.as_table(), item.source(), formatted("{}[{}].", path(key), all.size() + 1)));
      all.push_back(items.back().get());
    }
    return all;
  }

  bool is_table(std::string_view key) const override {
    return toml::node_view(peek(key)).is_table();
  }
  bool is_number(std::string_view key) const override {
    return toml::node_view(peek(key)).is_number();
  }

  Settings& table(std::string_view key) override {
    const toml::node* node = find(key);
    if (node != nullptr && !node->is_table()) refuse_value(key, *node, "a table");
    auto& child = children_[std::string(key)];
    if (!child) {
      child = std::make_unique<TomlSettings>(node != nullptr ? node->as_table() : nullptr,
                                             source_of(key), path(key) + '.');
    }
    return *child;
  }

  Names keys() const override {
    Names given;
    if (table_ == nullptr) return given;
    for (const auto& [key, node] : *table_) given.emplace_back(key.str());
    return given;
  }

  bool has(std::string_view key) override { return find(key) != nullptr; }

  void require(std::string_view key) override {
    if (has(key)) return;
    for (const std::string& given : unknown_keys()) {
      if (!closest(given, {std::string(key)}).empty()) refuse_unknown(given);
    }
    refuse(key, "is missing");
  }

  void refuse_unknown_keys() const override {
    if (const Names unknown = unknown_keys(); !unknown.empty()) refuse_unknown(unknown.front());
    for (const auto& [key, child] : children_) child->refuse_unknown_keys();
    for (const auto& [key, items] : lists_) {
      for (const auto& item : items) item->refuse_unknown_keys();
    }
  }

  [[noreturn]] void refuse(std::string_view key, const std::string& why) const override {
    refuse_at(source_of(key), key, why);
  }

 private:
  std::string path(std::string_view key) const { return prefix_ + key_text(key); }

  const toml::node* peek(std::string_view key) const {
    if (table_ == nullptr) return nullptr;
    const auto found = find_key(*table_, key);
    return found == table_->end() ? nullptr : &found->second;
  }

  const toml::node* find(std::string_view key) {
    if (!std::ranges::contains(known_, key)) known_.emplace_back(key);
    return peek(key);
  }

  toml::source_region source_of(std::string_view key) const {
    const toml::node* node = peek(key);
    return node != nullptr ? node->source() : source_;
  }

  /// A second spelling of a known key is among them.
  Names unknown_keys() const {
    Names unknown;
    if (table_ == nullptr) return unknown;
    for (const auto& [key, node] : *table_) {
      const auto is_it = [&, wanted = &node](const std::string& name) {
        return peek(name) == wanted;
      };
      if (std::ranges::none_of(known_, is_it)) unknown.emplace_back(key.str());
    }
    return unknown;
  }

  [[noreturn]] void refuse_at(const toml::source_region& source, std::string_view key,
                              const std::string& why) const {
    throw input_error("{}: `{}` {}", place(source), path(key), why);
  }

  [[noreturn]] void refuse_value(std::string_view key, const toml::node& node,
                                 const std::string& wanted) const {
    refuse_at(node.source(), key, formatted("must be {}, not {}", wanted, shown(node)));
  }

  [[noreturn]] void refuse_unknown(const std::string& key) const {
    const toml::source_region& source = table_->get(key)->source();
    const std::string meant = closest(key, known_);
    if (meant.empty()) refuse_at(source, key, "is unknown; the keys here are " + listed(known_));
    if (folded(meant) == folded(key)) refuse_at(source, key, "is given twice");
    refuse_at(source, key, formatted("is unknown; did you mean `{}`?", meant));
  }

  double as_real(std::string_view key, const toml::node& node, RealRange range) const {
    double x = number_in(node).value_or(NAN);
    if (range.clamps_infinity && std::isinf(x)) x = x > 0 ? range.max : range.min;
    if (!std::isfinite(x) || (range.open_min ? x <= range.min : x < range.min) ||
        (range.open_max ? x >= range.max : x > range.max)) {
      refuse_value(key, node, described(range));
    }
    return x == 0 ? 0 : x;  // -0 would not read back as itself.
  }

  std::size_t as_count(std::string_view key, const toml::node& node, CountRange range) const {
    // `value` also takes a real without a fraction, such as 1e4.
    const bool fits = node.is_integer() || std::abs(number_in(node).value_or(NAN)) < 0x1p63;
    const auto count = fits ? node.value<std::int64_t>() : std::nullopt;
    if (!count || std::cmp_less(*count, range.min) || std::cmp_greater(*count, range.max)) {
      refuse_value(key, node, formatted("a whole number from {} to {}", range.min, range.max));
    }
    return static_cast<std::size_t>(*count);
  }

  /// A whole number may stand for its digits, as a tag or a program's argument does.
  std::string as_text(std::string_view key, const toml::node& node) const {
    if (node.is_integer()) return std::to_string(node.as_integer()->get());
    if (!node.is_string()) refuse_value(key, node, "a text in quotes");
    return node.as_string()->get();
  }

  std::string as_choice(std::string_view key, const toml::node& node, const Names& allowed) const {
    const std::optional<std::size_t> found = find_name(node.value_or(std::string()), allowed);
    if (!found)
      refuse_value(key, node,
                   "one of " + toml_text(allowed.size() > 40 ? abridged(allowed) : allowed));
    return allowed[*found];
  }

  template <class T, class Convert>
  T value(std::string_view key, const std::optional<T>& fallback, const Convert& convert) {
    if (!fallback) require(key);
    const toml::node* node = find(key);
    T result = node != nullptr ? convert(*node) : fallback.value_or(T{});
    resolved_[key_text(key)] = toml_text(result);
    return result;
  }

  template <class List, class Convert>
  List list(std::string_view key, const std::optional<List>& fallback, const Convert& convert) {
    return value(key, fallback, [&](const toml::node& node) {
      if (!node.is_array()) refuse_value(key, node, "a list in square brackets");
      return mapped(*node.as_array(), convert);
    });
  }

  const toml::table* table_;
  toml::source_region source_;
  std::string prefix_;
  Resolved resolved_;
  Names known_;
  std::map<std::string, std::unique_ptr<TomlSettings>> children_;
  std::map<std::string, std::vector<std::unique_ptr<TomlSettings>>> lists_;
};

toml::table parse(std::string_view text, const std::string& file) {
  // toml++ limits the nesting of values, but would overflow the stack on that of a dotted key.
  constexpr std::size_t deepest = 1000;
  for (std::size_t dots = 0; const char letter : text) {
    if (letter == '\n' || letter == ',') dots = 0;
    if (letter == '.' && ++dots > deepest) {
      throw input_error("{}: a key is nested beyond the limit of {}", file, deepest);
    }
  }
  try {
    return toml::parse(text, file);
  } catch (const toml::parse_error& error) {
    throw input_error("{}: {}", place(error.source()), error.description());
  }
}

toml::table parse_override(const std::string& assignment) {
  const std::string source = std::string(override_flag) + assignment;
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw InputError(source + ": write it as key=value");
  try {
    return parse(assignment, source);
  } catch (const InputError&) {
    // The shell takes the quotes off key="word", so a bare word is a string.
    const std::string word = assignment.substr(equals + 1);
    if (word.empty() || word.find_first_of("[{\"'") != std::string::npos) throw;
    return parse(formatted("{}='{}'", assignment.substr(0, equals), word), source);
  }
}

/// Dotted keys reach into a table, and a value in braces replaces it. Moving keeps the sources.
void overlay(toml::table& base, toml::table& change) {
  for (auto&& [key, node] : change) {
    const auto old = find_key(base, key.str());
    if (old != base.end() && old->second.is_table() && node.is_table() &&
        !node.as_table()->is_inline()) {
      overlay(*old->second.as_table(), *node.as_table());
      continue;
    }
    if (old != base.end()) base.erase(old);
    base.insert(key, std::move(node));
  }
}

}  // namespace

struct TomlDocument::State {
  toml::table table;
  std::unique_ptr<Settings> root = std::make_unique<TomlSettings>(&table, table.source(), "");
};

TomlDocument::TomlDocument(std::string_view text, const std::string& file,
                           const std::vector<std::string>& overrides)
    : state_(std::make_unique<State>(parse(text, file))) {
  for (const std::string& assignment : overrides) {
    toml::table change = parse_override(assignment);
    overlay(state_->table, change);
  }
}

TomlDocument::~TomlDocument() = default;

Settings& TomlDocument::root() { return *state_->root; }

std::string TomlDocument::resolved() const {
  std::string text;
  for (const auto& [key, value] : dynamic_cast<TomlSettings&>(*state_->root).resolved())
    text += formatted("{} = {}\n", key, value);
  return text;
}

}  // namespace ensgen::cases
