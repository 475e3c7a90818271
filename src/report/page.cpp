#include "report/page.hpp"

#include <fcntl.h>

#include <cctype>
#include <utility>

#include "core/format.hpp"
#include "report/wording.hpp"
#include "results/layout.hpp"
#include "store/files.hpp"

namespace ensgen::report {
namespace {

constexpr std::string_view style = R"(
:root { color-scheme: light }
body { max-width: 980px; margin: 2.5rem auto; padding: 0 1.25rem; background: #fff; color: #1a1a1a;
       font: 15px/1.5 Helvetica, Arial, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1rem; font-weight: normal; color: #555 }
h2 { margin: 2.5rem 0 1rem; padding-bottom: .25rem; border-bottom: 1px solid #ccc;
     font-size: 1.2rem; break-after: avoid }
#answer { margin: .5rem 0 1rem; font-size: 1.35rem; line-height: 1.4 }
.warning { padding: .6rem .9rem; border-left: 4px solid #d55e00; background: #fdf1e8 }
figure { margin: 1.5rem 0; break-inside: avoid }
svg { display: block; max-width: 100%; height: auto }
figcaption { margin-top: .5rem; font-size: .9rem; color: #444 }
a { color: #0072b2 }
.table { margin: 1rem 0; overflow-x: auto }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #e6e6e6; text-align: left;
         vertical-align: top }
th { border-bottom-color: #333; overflow-wrap: normal }
td.text { min-width: 7em; white-space: pre-wrap }
.number { text-align: right }
td.number { white-space: nowrap }
.bar { width: 200px; margin-top: .3rem }
.bar div { height: .7rem; background: #0072b2 }
pre { padding: .8rem 1rem; background: #f6f6f6; font-size: .82rem; white-space: pre-wrap }
@media screen { pre { max-height: 24rem; overflow-y: auto } .table { max-height: 50rem } }
)";

/// How a figure's file starts. It holds the file's name, so a copy is the user's own.
std::string signature(const std::string& file) {
  return formatted("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- ensgen report: {} -->\n",
                   file);
}

bool is_ours(const std::filesystem::directory_entry& file) {
  if (file.path().extension() != ".svg" || !file.is_regular_file()) return false;
  const std::string start = signature(file.path().filename());
  return store::File(file.path(), O_RDONLY).read(0, start.size()) == start;
}

std::string file_name(std::string_view name) {
  std::string file;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0) {
      file += static_cast<char>(letter);
    } else if (!file.ends_with('-')) {
      file += '-';
    }
  }
  return file + ".svg";
}

std::string cells(std::string_view tag, const Row& row, std::size_t text_columns) {
  std::string html;
  for (std::size_t j = 0; j < row.size(); ++j) {
    html += formatted(R"(<{0} class="{1}">{2}</{0}>)", tag, j < text_columns ? "text" : "number",
                      escaped(row[j]));
  }
  return html;
}

}  // namespace

Page::Page(std::string_view title, std::string_view answer)
    : title_(escaped(title)), answer_(escaped(answer)) {}

void Page::section(std::string_view heading) {
  heading_ = formatted("<h2>{}</h2>\n", escaped(heading));
}

void Page::add(std::string_view html) { body_.append(std::exchange(heading_, "")).append(html); }

void Page::paragraph(std::string_view text) {
  if (!text.empty()) add(formatted("<p>{}</p>\n", escaped(text)));
}

void Page::warning(std::string_view text) {
  if (!text.empty()) add(formatted("<p class=\"warning\">{}</p>\n", escaped(text)));
}

void Page::listing(std::string_view text) {
  if (!text.empty()) add(formatted("<pre>{}</pre>\n", escaped(text)));
}

void Page::table(const Table& table, std::string_view whole) {
  if (table.rows.empty()) return;
  add("<div class=\"table\"><table>\n<tr>" + cells("th", table.header, table.text_columns));
  add("</tr>\n");
  for (std::size_t i = 0; i < std::min(table.rows.size(), Table::most_rows); ++i) {
    add("<tr>" + cells("td", table.rows[i], table.text_columns));
    if (!table.bars.empty()) {
      add(formatted(R"(<td><div class="bar"><div style="width: {:.1f}%"></div></div></td>)",
                    100 * table.bars[i]));
    }
    add("</tr>\n");
  }
  add("</table></div>\n");
  if (table.rows.size() > Table::most_rows) {
    paragraph(formatted("These are the first {} rows. All are in {}.", Table::most_rows, whole));
  }
}

void Page::figure(std::string_view name, const Drawing& drawing, std::string_view caption) {
  if (drawing.across().length() == 0) return;
  const std::string file = file_name(name);
  figures_[file] = drawing.svg(
      R"(xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink")");
  add("<figure>\n" + drawing.svg(formatted(R"(role="img" aria-label="{}")", escaped(caption))));
  add(
      formatted("<figcaption><b>Figure {0}.</b> {1} <a href=\"figures/{2}\">{2}</a>"
                "</figcaption>\n</figure>\n",
                figures_.size(), escaped(caption), file));
}

void Page::publish(const std::filesystem::path& folder) const {
  const std::filesystem::path figures = folder / "figures";
  std::filesystem::create_directory(figures);
  for (const auto& [file, svg] : figures_) {
    if (const std::filesystem::directory_entry there(figures / file);
        there.exists() && !is_ours(there))
      continue;
    const std::string text = signature(file) + svg;
    store::publish_text(figures / file, [&](std::ostream& out) { out << text; });
  }
  store::publish_text(folder / results::file::report, [&](std::ostream& out) {
    out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        << "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        << "<link rel=\"icon\" href=\"data:,\">\n"  // or browsers ask the server for one
        << "<title>" << title_ << "</title>\n<style>" << style << "</style>\n</head>\n<body>\n"
        << "<h1>" << title_ << "</h1>\n<p id=\"answer\">" << answer_ << "</p>\n"
        << body_ << "</body>\n</html>\n";
  });
  for (const auto& file : std::filesystem::directory_iterator(figures)) {
    if (!figures_.contains(file.path().filename()) && is_ours(file)) std::filesystem::remove(file);
  }
}

}  // namespace ensgen::report
