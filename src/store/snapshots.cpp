#include "store/snapshots.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "algebra/dense.hpp"
#include "core/format.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "store/column_names.hpp"
#include "store/csv_reader.hpp"
#include "store/files.hpp"
#include "store/hdf5_reader.hpp"

namespace ensgen::store {
namespace {

using Names = std::vector<std::string>;

Matrix<double> columns_from(const Matrix<double>& all, std::size_t first, std::size_t end) {
  Matrix<double> part(all.rows(), end - first);
  for (std::size_t i = 0; i < all.rows(); ++i)
    part.set_row(i, all.row(i).subspan(first, end - first));
  return part;
}

Places named(Names names) { return {Matrix<double>(names.size(), 0), std::move(names)}; }

/// The wanted columns, where `names` has one for each of `all`.
Matrix<double> chosen(const Matrix<double>& all, const Names& names, const Names& wanted,
                      const std::string& file) {
  if (names.size() != all.columns()) {
    throw input_error("{} has {} columns for {}", file, all.columns(), listed(names));
  }
  Matrix<double> part(wanted.size(), all.rows());
  for (std::size_t j = 0; const std::size_t column : find_columns(wanted, names, file))
    part.set_row(j++, all.column(column));
  return algebra::transpose_of(part);
}

/// Keeps the outputs that the case lists, if it lists any.
void name_outputs(Snapshots& found, const Names& stored, const SnapshotSource& source) {
  const bool all = source.outputs.empty() || source.outputs == stored;
  if (!all) found.solutions = chosen(found.solutions, stored, source.outputs, source.file);
  found.places = named(all ? stored : source.outputs);
}

/// The columns that hold numbers and are neither parameters nor labels. It notes the others.
std::vector<std::size_t> output_columns(const TextTable& table, const SnapshotSource& source,
                                        Names& notes) {
  static const std::set<std::string> labels{
      "",       "id",      "index",  "row",       "run",       "case",      "no.",
      "sample", "eval-id", "run-id", "sample-id", "interface", "unnamed: 0"};
  std::set<std::size_t> inputs(table.wanted().begin(), table.wanted().end());
  for (const auto& columns : match_columns(source.constants, table.names()))
    inputs.insert(columns.begin(), columns.end());
  std::vector<std::size_t> outputs;
  Names left_out;
  for (std::size_t j = 0; j < table.names().size(); ++j) {
    const std::string& name = table.names()[j];
    if (inputs.contains(j)) continue;
    require_utf8(name, source.file);
    if (table.has_numbers(j) && !labels.contains(stem_of(name))) {
      outputs.push_back(j);
    } else if (!name.empty() || table.has_numbers(j)) {
      left_out.push_back(formatted("{} ({})",
                                   name.empty() ? formatted("column {}", j + 1) : '`' + name + '`',
                                   table.has_numbers(j) ? "a label" : "no plain numbers"));
    }
  }
  if (!left_out.empty()) {
    notes.push_back(
        formatted("{}: these columns are left out: {}. `problem.outputs` chooses others.",
                  source.file.string(), listed(left_out)));
  }
  return outputs;
}

Snapshots from_table(std::string_view text, const SnapshotSource& source) {
  Names names = source.parameters;
  extend(names, source.outputs);
  const TextTable table(text, source.file, names);
  table.refuse_summaries();
  Snapshots found{.notes = table.notes()};
  std::vector<std::size_t> columns = table.wanted();
  Names outputs = source.outputs;
  if (outputs.empty()) {
    for (const std::size_t j : output_columns(table, source, found.notes)) {
      columns.push_back(j);
      outputs.push_back(table.names()[j]);
    }
    table.find(outputs);  // Refuses two of one name.
  }
  // In one reading, so that all have the same decimal mark.
  const Matrix<double> values = table.numbers(columns);
  found.parameters = columns_from(values, 0, source.parameters.size());
  found.solutions = columns_from(values, source.parameters.size(), columns.size());
  found.places = named(std::move(outputs));
  return found;
}

/// x, y and z, or the output's name; then a column for each sample.
Snapshots from_ensemble(std::string_view text, const SnapshotSource& source) {
  Names header;
  try {
    header = find_header(text, source.file, Names{"u1"}).names;
  } catch (const InputError& error) {
    throw input_error(
        "{}. For a row for each sample, name its `[[parameter]]` columns or "
        "`problem.outputs`, and no "
        "`problem.parameters_file`",
        error.what());
  }
  Names places{"x", "y", "z"};
  std::erase_if(places, [&](const std::string& axis) {
    return match_columns({&axis, 1}, header)[0].empty();
  });
  const bool has_axes = !places.empty();
  if (!has_axes) places = {"output"};
  const TextTable table(text, source.file, places);
  const auto samples = std::ranges::count_if(table.names(), [](const std::string& name) {
    const std::string stem = stem_of(name);
    return stem.size() > 1 && stem.find_last_not_of("0123456789") == 0 && stem[0] == 'u';
  });
  Snapshots found{
      .solutions = algebra::transpose_of(table.numbers(table.find(numbered("u", samples)))),
      .notes = table.notes()};
  if (has_axes) {
    found.places = {table.numbers()};
  } else {
    name_outputs(found, table.texts(table.wanted()[0]), source);
  }
  return found;
}

/// The case's parameters among those that the file names, or else all in order.
Matrix<double> parameters_in(const Hdf5Reader& file, const SnapshotSource& source) {
  Matrix<double> all = file.grid("/parameters");
  if (all.rows() == 1 && source.parameters.size() == 1) all = algebra::transpose_of(all);
  const Names names =
      file.has("/parameter_names") ? file.texts("/parameter_names") : source.parameters;
  return chosen(all, names, source.parameters, source.file);
}

Snapshots from_hdf5(const SnapshotSource& source) {
  const Hdf5Reader file(source.file);
  const bool with_parameters = !source.parameters.empty() && source.parameters_file.empty();
  if (!file.has("/solutions") || (with_parameters && !file.has("/parameters"))) {
    throw input_error("{} needs /solutions and /parameters, but has {}", source.file.string(),
                      listed(file.datasets("")));
  }
  for (const char* dataset : {"/solutions", "/parameters", "/coordinates"}) {
    if (file.has(dataset)) file.require_whole(dataset);
  }
  Snapshots found{.solutions = file.grid("/solutions")};
  if (found.solutions.rows() == 1) found.solutions = algebra::transpose_of(found.solutions);
  found.parameters =
      with_parameters ? parameters_in(file, source) : Matrix<double>(found.solutions.rows(), 0);
  const Names unnamed =
      source.outputs.empty() ? numbered("output_", found.solutions.columns()) : source.outputs;
  name_outputs(found, file.has("/output_names") ? file.texts("/output_names") : unnamed, source);
  if (!file.has("/coordinates")) return found;
  Matrix<double> coordinates = file.grid("/coordinates");
  if (coordinates.rows() == 1 && found.solutions.columns() > 1)
    coordinates = algebra::transpose_of(coordinates);
  if (coordinates.columns() > 0) found.places = {std::move(coordinates)};
  return found;
}

void require_finite(const Matrix<double>& values, const std::string& file, const char* what) {
  const auto bad = std::ranges::find_if_not(values.values(),
                                            [](double x) { return std::abs(x) < largest_output; });
  if (bad == values.values().end()) return;
  throw input_error("{}: row {} of its {} holds {}", file,
                    (bad - values.values().begin()) / values.columns() + 1, what, *bad);
}

}  // namespace

Snapshots read_snapshots(const SnapshotSource& source) {
  const std::string file = source.file.string();
  const bool apart = !source.parameters_file.empty();
  const bool is_table = !apart && !(source.parameters.empty() && source.outputs.empty());
  const auto from_csv = [&] {
    return (is_table ? from_table : from_ensemble)(read_text(file), source);
  };
  Snapshots found = is_hdf5_name(file) ? from_hdf5(source) : from_csv();
  if (apart) {
    const std::string text = read_text(source.parameters_file);
    const TextTable table(text, source.parameters_file, source.parameters);
    found.parameters = table.numbers();
    extend(found.notes, table.notes());
  }
  if (source.parameters.empty()) found.parameters = {found.solutions.rows(), 0};
  for (const std::string& name : found.places.names) require_utf8(name, file);
  const Matrix<double>& places = found.places.coordinates;
  if (found.solutions.columns() == 0)
    throw input_error("{} has no outputs beside its parameters. {}", file, listed(found.notes));
  if (found.parameters.rows() != found.solutions.rows()) {
    throw input_error("{} has outputs for {} samples, but there are parameters for {}", file,
                      found.solutions.rows(), found.parameters.rows());
  }
  if (places.rows() != found.solutions.columns() || places.columns() > 3) {
    throw input_error("{} has {} outputs, but names or coordinates for {} (with {} axes)", file,
                      found.solutions.columns(), places.rows(), places.columns());
  }
  require_finite(found.parameters, file, "parameters");
  require_finite(found.solutions, file, "outputs");
  require_finite(places, file, "coordinates");
  return found;
}

}  // namespace ensgen::store
