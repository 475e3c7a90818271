#include "store/snapshots.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/error.hpp"
#include "core/text.hpp"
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

Matrix<double> flipped(const Matrix<double>& matrix) {
  Matrix<double> other(matrix.columns(), matrix.rows());
  for (std::size_t j = 0; j < other.rows(); ++j) other.set_row(j, matrix.column(j));
  return other;
}

Places named(Names names) { return {Matrix<double>(names.size(), 0), std::move(names)}; }

Snapshots from_table(const SnapshotSource& source) {
  const std::string file = source.file.string();
  Names names = source.parameters;
  names.insert(names.end(), source.outputs.begin(), source.outputs.end());
  if (names.empty())
    throw InputError(std::format("{}: `problem.outputs` must name its columns", file));
  const NumberTable table =
      (source.outputs.empty() ? read_all_columns : read_columns)(read_text(file), file, names);
  const std::size_t inputs = source.parameters.size();
  return {columns_from(table.values, 0, inputs),
          columns_from(table.values, inputs, table.values.columns()),
          named(source.outputs.empty() ? table.others : source.outputs)};
}

/// x, y, z, then a column for each sample.
Snapshots from_ensemble(const std::string& file) {
  const std::string text = read_text(file);
  Names axes{"x", "y", "z"};
  const Names header = read_columns(text, file, {"x"}).header;
  std::erase_if(axes,
                [&](const std::string& axis) { return std::ranges::count(header, axis) == 0; });
  const std::size_t samples = std::ranges::count_if(header, [](const std::string& name) {
    return name.starts_with('u') && name.find_first_not_of("0123456789", 1) == std::string::npos;
  });
  Names names = axes;
  std::ranges::copy(numbered("u", std::max<std::size_t>(samples, 1)), back_inserter(names));
  const Matrix<double> values = read_columns(text, file, names).values;
  return {.solutions = flipped(columns_from(values, axes.size(), names.size())),
          .places = {columns_from(values, 0, axes.size())}};
}

/// The wanted columns, where `names` has one for each of `all`.
Matrix<double> chosen(const Matrix<double>& all, const Names& names, const Names& wanted,
                      const std::filesystem::path& file) {
  if (names.size() != all.columns()) {
    throw InputError(
        std::format("{} has {} columns for {}", file.string(), all.columns(), listed(names)));
  }
  Matrix<double> part(wanted.size(), all.rows());
  for (std::size_t j = 0; const std::string& name : wanted) {
    const auto found = std::ranges::find(names, folded(name), folded);
    if (found == names.end()) {
      throw InputError(std::format("{} has no `{}`, but {}", file.string(), name, listed(names)));
    }
    part.set_row(j++, all.column(found - names.begin()));
  }
  return flipped(part);
}

/// The case's parameters among those that the file names, or else all in order.
Matrix<double> parameters_in(const Hdf5Reader& file, const SnapshotSource& source) {
  Matrix<double> all = file.grid("/parameters");
  if (all.rows() == 1 && source.parameters.size() == 1) all = flipped(all);
  const Names names =
      file.has("/parameter_names") ? file.texts("/parameter_names") : source.parameters;
  return chosen(all, names, source.parameters, source.file);
}

Snapshots from_hdf5(const SnapshotSource& source) {
  const Hdf5Reader file(source.file);
  const bool with_parameters = !source.parameters.empty() && source.parameters_file.empty();
  if (!file.has("/solutions") || (with_parameters && !file.has("/parameters"))) {
    throw InputError(std::format("{} needs /solutions and /parameters, but has {}",
                                 source.file.string(), listed(file.datasets(""))));
  }
  Snapshots found{.solutions = file.grid("/solutions")};
  if (found.solutions.rows() == 1) found.solutions = flipped(found.solutions);
  found.parameters =
      with_parameters ? parameters_in(file, source) : Matrix<double>(found.solutions.rows(), 0);
  Names wanted = source.outputs;
  if (file.has("/output_names")) {
    const Names stored = file.texts("/output_names");
    if (wanted.empty()) wanted = stored;
    if (wanted != stored) found.solutions = chosen(found.solutions, stored, wanted, source.file);
  }
  found.places = named(wanted.empty() ? numbered("output_", found.solutions.columns()) : wanted);
  if (!file.has("/coordinates")) return found;
  Matrix<double> coordinates = file.grid("/coordinates");
  if (coordinates.rows() == 1 && found.solutions.columns() > 1) coordinates = flipped(coordinates);
  if (coordinates.columns() > 0) found.places = {std::move(coordinates)};
  return found;
}

void require_finite(const Matrix<double>& values, const std::string& file, const char* what) {
  const auto bad =
      std::ranges::find_if_not(values.values(), [](double x) { return std::abs(x) < 1e150; });
  if (bad == values.values().end()) return;
  throw InputError(std::format("{}: row {} of its {} holds {}", file,
                               (bad - values.values().begin()) / values.columns() + 1, what, *bad));
}

}  // namespace

Snapshots read_snapshots(const SnapshotSource& source) {
  const std::string file = source.file.string();
  const bool apart = !source.parameters_file.empty();
  const auto from_csv = [&] { return apart ? from_ensemble(file) : from_table(source); };
  Snapshots found = is_hdf5_name(file) ? from_hdf5(source) : from_csv();
  if (apart) {
    found.parameters = read_columns(read_text(source.parameters_file),
                                    source.parameters_file.string(), source.parameters)
                           .values;
  }
  const Matrix<double>& places = found.places.coordinates;
  if (found.solutions.columns() == 0)
    throw InputError(file + " has no outputs beside its parameters");
  if (found.parameters.rows() != found.solutions.rows()) {
    throw InputError(std::format("{} has outputs for {} samples, but there are parameters for {}",
                                 file, found.solutions.rows(), found.parameters.rows()));
  }
  if (places.rows() != found.solutions.columns() || places.columns() > 3) {
    throw InputError(
        std::format("{} has {} outputs, but names or coordinates for {} (with {} axes)", file,
                    found.solutions.columns(), places.rows(), places.columns()));
  }
  require_finite(found.parameters, file, "parameters");
  require_finite(found.solutions, file, "outputs");
  require_finite(places, file, "coordinates");
  return found;
}

}  // namespace ensgen::store
