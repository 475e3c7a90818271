#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

// Names and numbers as a reader sees them.

namespace ensgen::report {

/// The digits, then the minus sign.
inline constexpr std::array<std::string_view, 11> superscripts{"⁰", "¹", "²", "³", "⁴", "⁵",
                                                               "⁶", "⁷", "⁸", "⁹", "⁻"};

/// Each as its UTF-8 bytes. What XML forbids, such as control characters and broken UTF-8, becomes
/// U+FFFD.
std::vector<std::string_view> letters_of(std::string_view text);

/// Safe as the content or a quoted attribute of HTML and XML.
std::string escaped(std::string_view text);

/// In units of the font's size. No less than the width in the common sans-serif fonts.
double text_width(std::string_view text);

/// With its middle left out, if it is wider than `width`.
std::string shortened(std::string_view text, double width);

/// "10⁻⁷"
std::string power_of_ten(int power);

/// "−0.0123", "4.5×10⁻⁷", "∞", or a dash for NaN.
std::string rounded(double value, int digits = 3);

/// In the notation of `rounded(largest, digits)`, and to the same last place.
std::string rounded_like(double value, double largest, int digits);

/// With as many digits as an uncertainty of `halfwidth` leaves meaningful.
std::string rounded_within(double value, double halfwidth);

/// "12,345"
std::string grouped(double count);

/// "1 solve", "1,024 solves"
std::string counted(double count, std::string_view noun);

/// "150,000": a count to two digits.
std::string roughly(double count);

/// "0.35 s", "12 min", "3.1 h"
std::string duration(double seconds);

}  // namespace ensgen::report
