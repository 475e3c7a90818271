#include "case/parameter_table.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "store/column_names.hpp"
#include "store/csv_reader.hpp"
#include "store/files.hpp"

namespace ensgen::cases {
namespace {

/// A column D5 beside a case with four blocks means that the two do not belong together.
void refuse_surplus_parameters(const store::TextTable& table, const std::string& file,
                               const ProblemCase& problem) {
  const std::vector<std::string>& names = problem.inputs.names();
  const auto letters = [](const std::string& name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
  };
  const std::string series = letters(folded(names.back()));
  for (const std::string& written : table.names()) {
    const std::string column = store::stem_of(written);
    const auto is_it = [&](const std::string& name) { return store::stem_of(name) == column; };
    if (series.size() == names.back().size() || letters(column) != series || series == column ||
        std::ranges::any_of(names, is_it) ||
        std::ranges::any_of(problem.constants, is_it, &Constant::name)) {
      continue;
    }
    throw input_error("{} has the column {}, but the case's last parameter is {}", file, written,
                      names.back());
  }
}

/// The solver would not get the column's values.
void refuse_varied_constants(const store::TextTable& table, const std::string& file,
                             const std::vector<Constant>& constants) {
  for (const auto& [name, place, value] : constants) {
    const std::vector<std::size_t> columns = store::match_columns({&name, 1}, table.names())[0];
    if (columns.size() != 1 || std::ranges::contains(table.wanted(), columns[0])) continue;
    const auto all_are = [](const auto& cells, const auto& one) {
      return std::ranges::count(cells, one) == std::ssize(cells);
    };
    if (std::holds_alternative<double>(value)
            ? all_are(table.numbers(columns).column(0), std::get<double>(value))
            : all_are(table.texts(columns[0]), std::get<std::string>(value))) {
      continue;
    }
    throw input_error("{} has other values of `{}`, which the case holds constant", file, name);
  }
}

}  // namespace

Matrix<double> read_parameter_table(const std::filesystem::path& path, Case& spec,
                                    const Model& model) {
  const std::vector<std::string>& names = spec.problem.inputs.names();
  if (names.empty()) return {1, 0};  // There is one solution.
  const std::string text = store::read_text(path);
  const store::TextTable table(text, path, names);
  refuse_surplus_parameters(table, path, spec.problem);
  refuse_varied_constants(table, path, spec.problem.constants);
  extend(spec.notes, table.notes());
  Matrix<double> values = table.numbers();
  for (std::size_t i = 0; i < values.rows(); ++i) {
    try {
      model.check(values.row(i));
    } catch (const InputError& error) {
      throw input_error("{}:{}: {}", path.string(), table.lines()[i], error.what());
    }
  }
  return values;
}

}  // namespace ensgen::cases
