#include "store/number_style.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include <boost/algorithm/string/replace.hpp>

namespace ensgen::store {
namespace {

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Removes a leading sign, and says whether it was a minus.
bool strip_sign(std::string_view& number) {
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (number.starts_with(sign)) {
      number.remove_prefix(sign.size());
      return sign != "+";
    }
  }
  return false;
}

/// Whether these are digits grouped in threes, as in 12,345,678.
bool is_grouped(std::string_view digits, char mark) {
  if (digits.size() < 5 || digits.size() % 4 == 0 || digits.front() == '0') return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool is_digit = digits[i] >= '0' && digits[i] <= '9';
    if ((digits.size() - i) % 4 == 0 ? digits[i] != mark : !is_digit) return false;
  }
  return true;
}

}  // namespace

std::optional<char> proven_decimal_mark(std::string_view number) {
  const std::size_t last = number.find_last_of(".,");
  if (last == std::string_view::npos) return std::nullopt;
  const char mark = number[last];
  strip_sign(number);
  if (!is_grouped(number, mark)) return mark;
  return std::ranges::count(number, mark) > 1 ? std::optional(other_mark(mark)) : std::nullopt;
}

std::optional<double> read_number(std::string_view number, char decimal_mark) {
  const bool negative = strip_sign(number);
  const char grouping = other_mark(decimal_mark);
  std::string plain(number);
  for (const std::string_view other_grouping : {" ", "'", "\u00a0", "\u202f"}) {
    boost::replace_all(plain, other_grouping, std::string_view(&grouping, 1));
  }
  if (const std::size_t last = plain.rfind(grouping); last != std::string::npos) {
    const std::string whole = plain.substr(0, plain.find(decimal_mark));
    if (last >= whole.size() || !is_grouped(whole, grouping)) return std::nullopt;
    std::erase(plain, grouping);
  }
  for (char& letter : plain) {
    if (letter == ',') letter = '.';
    if (letter == 'd' || letter == 'D') letter = 'e';
  }

  double value = 0;
  const char* end = plain.data() + plain.size();
  const auto [stop, error] = std::from_chars(plain.data(), end, value);
  if (error != std::errc{} || stop != end || !std::isfinite(value) || std::signbit(value)) {
    return std::nullopt;
  }
  return negative ? -value : value;
}

}  // namespace ensgen::store
