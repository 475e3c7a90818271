#include "store/number_style.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include <boost/algorithm/string/replace.hpp>

#include "core/format.hpp"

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

std::optional<double> read_plain_number(std::string_view number) {
  double value = 0;
  if (number.starts_with('+') && !number.starts_with("+-")) number.remove_prefix(1);
  const auto [stop, error] = std::from_chars(number.begin(), number.end(), value);
  const std::string_view mantissa(number.begin(), stop);
  const std::string_view rest(stop, number.end());
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (rest.starts_with('x') && mantissa.ends_with('0')) {  // C's %a
    const std::string text(number);
    char* end = nullptr;
    value = std::strtod(text.c_str(), &end);
    return end == text.c_str() + text.size() ? std::optional(value) : std::nullopt;
  }
  if (rest.empty())
    return error == std::errc{} ? value : std::strtod(std::string(number).c_str(), nullptr);

  // Fortran writes 1.5D+00, and has no room for the letter in 0.25-103.
  const bool has_letter = rest.find_first_of("dDqQ") == 0;
  const bool has_three_digits =
      rest.size() == 4 && rest.find_first_of("+-") == 0 && mantissa.contains('.');
  if (!(has_letter || has_three_digits) || mantissa.find_first_of("eE") != std::string_view::npos)
    return std::nullopt;
  return read_plain_number(formatted("{}e{}", mantissa, rest.substr(has_letter ? 1 : 0)));
}

std::optional<double> read_number(std::string_view number, char decimal_mark) {
  const bool negative = strip_sign(number);
  if (number.find_first_of("0123456789.,") != 0 || number.ends_with(',')) return std::nullopt;
  std::optional<double> value = decimal_mark == '.' ? read_plain_number(number) : std::nullopt;
  if (!value) {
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
    std::ranges::replace(plain, ',', '.');
    value = read_plain_number(plain);
  }
  if (!value || !std::isfinite(*value)) return std::nullopt;
  return negative ? -*value : *value;
}

}  // namespace ensgen::store
