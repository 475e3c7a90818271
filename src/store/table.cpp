#include "store/table.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "store/files.hpp"

namespace ensgen::store {
namespace {

void append(std::string& line, const std::string& text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  if (!formula && text.find_first_of(",;\"\r\n") == std::string::npos) {
    line += text;
    return;
  }
  std::ostringstream quoted;
  quoted << std::quoted(formula ? '\'' + text : text, '"', '"');
  line += quoted.str();
}

template <Number T>
void append(std::string& line, T number) {
  if (std::isnan(number)) {  // Its sign means nothing, and depends on the processor.
    line += "nan";
    return;
  }
  std::array<char, 32> digits{};
  line.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

}  // namespace

void write_csv(const std::filesystem::path& path, const Table& table) {
  const std::size_t rows = std::visit(std::ranges::size, table.at(0).cells);
  publish_text(path, [&](std::ostream& out) {
    std::string line;
    const auto write_line = [&](const auto& append_cell) {
      line.clear();
      for (const Column& column : table) {
        append_cell(column);
        line += ',';
      }
      line.back() = '\n';
      out << line;
    };
    write_line([&](const Column& column) { append(line, column.name); });
    for (std::size_t row = 0; row < rows; ++row) {
      write_line([&](const Column& column) {
        std::visit([&](const auto& cells) { append(line, cells.at(row)); }, column.cells);
      });
    }
  });
}

}  // namespace ensgen::store
