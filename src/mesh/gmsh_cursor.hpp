#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/format.hpp"

namespace ensgen::mesh {

/// Steps through the sections of a Gmsh file, whose numbers are text or binary. Every failure is an
/// InputError that says where it happened.
class GmshCursor {
 public:
  explicit GmshCursor(std::string_view bytes) : all_(bytes), rest_(bytes) {}

  /// `size` is the width of a binary count or tag.
  void set_binary(std::size_t size) { size_ = size; }
  bool is_binary() const { return size_ > 0; }

  /// The name of the next section, without its `$`. Empty at the end of the file.
  std::string_view open_section() {
    section_ = {};
    rest_.remove_prefix(std::min(rest_.find('$'), rest_.size()));
    if (!rest_.empty()) section_ = rest_of_line().substr(1);
    return section_;
  }

  void close_section() {
    skip_blanks();
    if (!rest_.starts_with(end_mark())) refuse("it has more entries than its count says");
    rest_of_line();
  }

  void skip_section() {
    rest_.remove_prefix(std::min(rest_.find(end_mark()), rest_.size()));
    close_section();
  }

  /// Without the blanks at its end.
  std::string_view rest_of_line() {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    return line.substr(0, line.find_last_not_of(" \t") + 1);
  }

  /// In a text file, nothing may be left on the line.
  void end_row() {
    if (is_binary() || rest_.starts_with('\n')) return;
    if (!rest_of_line().empty()) refuse("this line or the one before has a wrong number of values");
  }

  /// Passes over the word, if it comes next.
  bool take_word(std::string_view word) {
    skip_blanks();
    const bool is_next = rest_.starts_with(word);
    if (is_next) rest_.remove_prefix(word.size());
    return is_next;
  }

  /// A number that is text even in a binary file.
  template <class T>
  T text() {
    skip_blanks();
    if (rest_.starts_with('+')) rest_.remove_prefix(1);
    T value{};
    const auto [stop, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc{} || (stop != rest_.end() && !is_blank(*stop))) refuse_number();
    rest_ = {stop, rest_.end()};
    return value;
  }

  int integer() { return is_binary() ? binary<std::int32_t>() : text<int>(); }
  double real() { return is_binary() ? binary<double>() : text<double>(); }

  /// A count, or the number of a node or an element.
  std::size_t count() {
    if (!is_binary()) return text<std::size_t>();
    return size_ == 4 ? binary<std::uint32_t>() : binary<std::uint64_t>();
  }

  [[noreturn]] void refuse(const std::string& why) const {
    const std::string section = formatted("${:.40}", section_);
    if (rest_.empty()) throw input_error("it is cut short in {}", section);
    if (is_binary()) throw input_error("in {}: {}", section, why);
    const auto line = 1 + std::count(all_.begin(), rest_.begin(), '\n');
    throw input_error("line {}, in {}: {}", line, section, why);
  }

 private:
  static bool is_blank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

  std::string end_mark() const { return formatted("$End{}", section_); }

  void skip_blanks() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
  }

  [[noreturn]] void refuse_number() const {
    if (rest_.starts_with('$')) refuse("it has fewer entries than its count says");
    const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, is_blank));
    refuse(formatted("`{:.40}` is not a number of the kind that belongs here", word));
  }

  template <class T>
  T binary() {
    T value{};
    const std::size_t copied = rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
    rest_.remove_prefix(copied);
    if (copied < sizeof value) refuse("");
    return value;
  }

  std::string_view all_;
  std::string_view rest_;
  std::string_view section_;
  std::size_t size_ = 0;
};

}  // namespace ensgen::mesh
