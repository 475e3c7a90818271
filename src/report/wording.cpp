#include "report/wording.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/locale/utf.hpp>

#include "core/format.hpp"

namespace ensgen::report {
namespace {

double letter_width(std::string_view letter) {
  const auto among = [&](std::string_view set) { return set.contains(letter); };
  if (among("⁻⁰¹²³⁴⁵⁶⁷⁸⁹ijlftrI.,:;'!|()[]/- ")) return 0.42;
  if (letter.size() > 3) return 1.3;
  if (among("mwMW@%…")) return 1;
  if (among("×−±√<>=+&#~^") || letter.size() == 2) return 0.85;
  if (letter.size() == 3) return 1.05;
  return letter[0] >= 'A' && letter[0] <= 'Z' ? 0.79 : 0.64;
}

struct Scientific {
  std::string mantissa;
  int power;
};

Scientific scientific(double value, int digits) {
  const std::string text = formatted("{:.{}e}", value, digits - 1);
  const std::size_t mark = text.find('e');
  return {text.substr(0, mark), std::stoi(text.substr(mark + 1))};
}

}  // namespace

std::vector<std::string_view> letters_of(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::vector<std::string_view> letters;
  while (!text.empty()) {
    const char* next = text.data();
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.data() + text.size());
    const bool control = code < ' ' && code != '\n' && code != '\t' && code != '\r';
    const bool allowed = utf::is_valid_codepoint(code) && !control && (code | 1U) != 0xFFFF;
    const std::size_t length = utf::is_valid_codepoint(code) ? next - text.data() : 1;
    letters.push_back(allowed ? text.substr(0, length) : "\uFFFD");
    text.remove_prefix(length);
  }
  return letters;
}

std::string escaped(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string safe;
  for (const std::string_view letter : letters_of(text)) {
    const std::size_t found = special.find(letter);
    safe += found == std::string::npos ? letter : entities.at(found);
  }
  return safe;
}

double text_width(std::string_view text) {
  double width = 0;
  for (const std::string_view letter : letters_of(text)) width += letter_width(letter);
  return width;
}

std::string shortened(std::string_view text, double width) {
  if (text_width(text) <= width) return std::string(text);
  const std::vector<std::string_view> letters = letters_of(text);
  std::string head;
  std::string tail;
  width -= text_width("…");
  for (std::size_t kept = 0; kept < letters.size(); ++kept) {
    const bool from_head = kept % 2 == 0;
    const std::string_view letter = letters[from_head ? kept / 2 : letters.size() - 1 - kept / 2];
    width -= letter_width(letter);
    if (width < 0) break;
    from_head ? head.append(letter) : tail.insert(0, letter);
  }
  return head + "…" + tail;
}

std::string power_of_ten(int power) {
  std::string text(power < 0 ? superscripts.back() : "");
  for (const char digit : std::to_string(std::abs(power))) text += superscripts.at(digit - '0');
  return "10" + text;
}

std::string rounded_like(double value, double largest, int digits) {
  if (std::isnan(value)) return "–";
  if (value < 0) return "−" + rounded_like(-value, largest, digits);
  if (std::isinf(value)) return "∞";
  if (value == 0) return "0";
  const int top = scientific(std::abs(largest), digits).power;
  const int own_digits = digits - top + scientific(value, digits).power;
  const auto [mantissa, power] = scientific(value, std::max(own_digits, 1));
  if (top >= -4 && (top < 5 || top <= digits + 1)) {
    return formatted("{:.{}f}", std::stod(mantissa) * std::pow(10, power),
                     std::max(digits - 1 - top, 0));
  }
  return (mantissa == "1" ? "" : mantissa + "×") + power_of_ten(power);
}

std::string rounded(double value, int digits) { return rounded_like(value, value, digits); }

std::string rounded_within(double value, double halfwidth) {
  const double digits =
      std::floor(std::log10(std::abs(value))) - std::floor(std::log10(halfwidth)) + 2;
  return rounded(value, std::isfinite(digits) ? static_cast<int>(std::clamp(digits, 2., 12.)) : 5);
}

std::string grouped(double count) {
  if (std::isnan(count) || count >= 1e9) return rounded(count, 2);
  std::string text = formatted("{:.0f}", count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(double count, std::string_view noun) {
  return formatted("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string roughly(double count) {
  return grouped(std::strtod(formatted("{:.1e}", count).c_str(), nullptr));
}

std::string duration(double seconds) {
  if (seconds < 0.001) return "under 0.001 s";
  if (seconds < 100) return rounded(seconds, 2) + " s";
  return seconds < 6000 ? rounded(seconds / 60, 2) + " min" : rounded(seconds / 3600, 2) + " h";
}

}  // namespace ensgen::report
