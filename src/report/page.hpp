#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/drawing.hpp"

namespace ensgen::report {

using Row = std::vector<std::string>;

struct Table {
  static constexpr std::size_t most_rows = 200;

  Row header;
  std::size_t text_columns = 1;  // The columns after these hold numbers.
  std::vector<Row> rows;
  std::vector<double> bars;  // if any: a share from 0 to 1 for each row, drawn after it
};

/// The report as it grows. It takes plain text only, and escapes all of it.
class Page {
 public:
  Page(std::string_view title, std::string_view answer);

  /// It appears once something is put under it.
  void section(std::string_view heading);

  // Each does nothing if there is nothing to show.
  void paragraph(std::string_view text);
  void warning(std::string_view text);
  void listing(std::string_view text);
  /// Of a long table, only the first rows. `whole` is the file that has all.
  void table(const Table& table, std::string_view whole = "results.h5");
  /// Also saved as figures/NAME.svg.
  void figure(std::string_view name, const Drawing& drawing, std::string_view caption);

  /// Writes report.html and the figures, and removes the figures of an earlier report.
  void publish(const std::filesystem::path& folder) const;

 private:
  void add(std::string_view html);

  std::string title_;
  std::string answer_;
  std::string heading_;
  std::string body_;
  std::map<std::string, std::string> figures_;  // by file name
};

}  // namespace ensgen::report
