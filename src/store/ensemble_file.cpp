#include "store/ensemble_file.hpp"

#include <utility>

#include "core/format.hpp"
#include "core/text.hpp"
#include "store/files.hpp"
#include "store/table.hpp"

namespace ensgen::store {

void Places::write(Hdf5Writer& file) const {
  file.write("", Record{{"coordinates", coordinates}});
  if (!names.empty()) file.write("", Table{{"output_names", names}});
}

Table Places::columns() const {
  if (coordinates.columns() == 0) return {{"output", names}};
  Table table;
  for (std::size_t axis = 0; axis < coordinates.columns(); ++axis) {
    table.push_back({std::string(1, "xyz"[axis]), coordinates.column(axis)});
  }
  return table;
}

void require_output_name(const std::filesystem::path& path) {
  if (!is_hdf5_name(path) && folded(path.extension().string()) != ".csv") {
    throw input_error("{}: the output's name must end in .csv or .h5", path.string());
  }
  if (std::filesystem::is_directory(path)) {
    throw input_error("{} is a folder, but the output is one file", path.string());
  }
}

EnsembleFile::EnsembleFile(std::filesystem::path path) : path_(std::move(path)) {
  require_output_name(path_);
}

double EnsembleFile::memory(std::size_t samples, std::size_t outputs) const {
  return is_hdf5_name(path_) ? 0 : to_real(samples) * to_real(8 * outputs + 128);
}

void EnsembleFile::write(const Places& places, const Rows& solutions, const Rows& parameters,
                         const std::vector<std::string>& parameter_names,
                         const Record& extra) const {
  if (is_hdf5_name(path_)) {
    write_hdf5(path_, [&](Hdf5Writer& file) {
      file.write("", extra);
      places.write(file);
      if (parameters.columns > 0) {
        file.write("parameters", parameters);
        file.write("", Table{{"parameter_names", parameter_names}});
      }
      file.write("solutions", solutions);
    });
    return;
  }
  Table table = places.columns();
  for (std::size_t sample = 0; sample < solutions.count; ++sample) {
    table.push_back({formatted("u{}", sample + 1), solutions.row(sample)});
  }
  write_csv(path_, table);
}

}  // namespace ensgen::store
