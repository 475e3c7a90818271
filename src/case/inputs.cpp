#include "case/inputs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/format.hpp"
#include "core/text.hpp"
#include "store/column_names.hpp"
#include "store/csv_reader.hpp"
#include "store/files.hpp"

namespace ensgen::cases {
namespace {

/// Such a column would make the rows unequally likely.
void note_weights(const store::TextTable& table, const std::string& file, CaseFiles& files) {
  static const std::set<std::string> stems{"weight", "weights", "logwt", "log-weight",
                                           "probability"};
  for (std::size_t j = 0; j < table.names().size(); ++j) {
    if (!stems.contains(store::stem_of(table.names()[j])) ||
        std::ranges::contains(table.wanted(), j))
      continue;
    files.notes.push_back(
        formatted("{}: every row is equally likely, and the column `{}` is not used.", file,
                  store::stem_of(table.names()[j])));
  }
}

void read_samples(std::vector<Parameter>& parameters, CaseFiles& files) {
  namespace fs = std::filesystem;
  std::map<fs::path, std::vector<Parameter*>> by_name;
  for (Parameter& each : parameters) {
    if (each.law.quantile || each.law.source.empty()) continue;
    by_name[fs::path(each.law.source).lexically_normal()].push_back(&each);
  }
  std::vector<fs::path> paths;
  for (const auto& [name, users] : by_name) {
    const fs::path path = paths.emplace_back(files.path(users.front()->law.source));
    const std::vector<std::string> names = mapped(users, &Parameter::name);
    const Record stored = files.content(formatted("samples/{}", paths.size() - 1), [&] {
      const std::string text = store::read_text(path);
      const store::TextTable table(text, path, names);
      extend(files.notes, table.notes());
      table.refuse_summaries();
      note_weights(table, path, files);
      Record read{{"rows", table.numbers()}};
      const auto first = std::ranges::find_if(
          paths, [&](const fs::path& other) { return equivalent(other, path); });
      if (first + 1 < paths.end()) read.emplace("same_file_as", first - paths.begin());
      return read;
    });
    const std::int64_t source = stored.contains("same_file_as")
                                    ? field<std::int64_t>(stored, "same_file_as")
                                    : std::ssize(paths) - 1;
    for (std::size_t j = 0; j < users.size(); ++j) {
      users[j]->law = sampling::empirical(field<Matrix<double>>(stored, "rows").column(j),
                                          std::to_string(source));
    }
  }
}

/// `value = 3`, `distribution = 3`, or a law without width.
std::optional<std::variant<double, std::string>> read_constant(Settings& table) {
  for (const char* key : {"value", "distribution"}) {
    if (table.is_number(key)) return table.real(key, required, moderate_real);
  }
  if (table.has("value")) return table.text("value", required);
  if (!table.is_table("distribution")) return std::nullopt;
  return sampling::read_constant(table.table("distribution"));
}

void read_correlations(Settings& root, sampling::Inputs& inputs) {
  std::map<std::pair<std::size_t, std::size_t>, double> pairs;
  std::set<std::size_t> involved;
  for (Settings* table : root.tables("correlation")) {
    std::set<std::size_t> two;
    table->require("parameters");
    for (const std::string& name : table->choices("parameters", {}, inputs.names())) {
      const std::size_t j = std::ranges::find(inputs.names(), name) - inputs.names().begin();
      if (inputs.laws()[j].samples) {
        table->refuse("parameters",
                      formatted("has `{}`, whose samples are used as they are", name));
      }
      two.insert(j);
    }
    if (two.size() != 2) table->refuse("parameters", "must name two different parameters");
    const double value = table->real("coefficient", required,
                                     {.min = -1, .max = 1, .open_min = true, .open_max = true});
    if (!pairs.emplace(std::pair(*two.begin(), *two.rbegin()), value).second) {
      table->refuse("parameters", "names a pair for the second time");
    }
    involved.merge(two);
  }
  const std::vector<std::size_t> indices(involved.begin(), involved.end());
  Matrix<double> matrix(indices.size(), indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      matrix(i, j) = matrix(j, i) = i == j ? 1 : pairs[{indices[j], indices[i]}];
    }
  }
  if (!inputs.correlate(indices, matrix)) {
    root.refuse("correlation",
                "is impossible: with 0 for the pairs that it leaves out, its matrix is not "
                "positive definite");
  }
}

}  // namespace

ParameterList read_parameters(Settings& root, bool needs_laws) {
  if (needs_laws) root.require("parameter");
  ParameterList list;
  std::set<std::string> seen;
  for (Settings* table : root.tables("parameter")) {
    const std::string name = table->text("name", required);
    if (name.empty()) table->refuse("name", "is empty");
    if (!seen.insert(name).second)
      table->refuse("name", formatted("makes a second parameter with the name `{}`", name));
    if (auto value = read_constant(*table)) {
      list.constants.push_back({name, seen.size() - 1, std::move(*value)});
      continue;
    }
    Parameter& added = list.uncertain.emplace_back(name, sampling::Distribution(), table, "name");
    if (needs_laws) table->require("distribution");
    if (table->has("distribution"))
      added.law = sampling::read_distribution(table->table("distribution"));
  }
  return list;
}

sampling::Inputs read_inputs(Settings& root, std::vector<Parameter> parameters, CaseFiles& files) {
  std::set<std::string> seen;
  for (const Parameter& each : parameters) {
    if (seen.insert(each.name).second) continue;
    each.table->refuse(each.key,
                       formatted("makes a second parameter with the name `{}`", each.name));
  }
  read_samples(parameters, files);
  sampling::Inputs inputs;
  for (Parameter& each : parameters) inputs.add(std::move(each.name), std::move(each.law));
  read_correlations(root, inputs);
  return inputs;
}

}  // namespace ensgen::cases
