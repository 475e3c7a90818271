#include "report/run.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "results/layout.hpp"
#include "store/files.hpp"

namespace ensgen::report {
namespace {

using Json = nlohmann::ordered_json;

std::filesystem::path output_of(const std::filesystem::path& folder, const std::string& name) {
  if (std::error_code unreadable; !std::filesystem::is_regular_file(folder / name, unreadable)) {
    throw input_error("{} holds no finished study, estimate or tuning: it has no {}",
                      folder.string(), name);
  }
  return folder / name;
}

Json read_summary(const std::filesystem::path& path) {
  Json summary = Json::parse(store::read_text(path), nullptr, false);
  if (!summary.is_object() || !summary.contains("solves")) {
    throw input_error("{} is not the summary of a run", path.string());
  }
  return summary;
}

const Json& entry(const Json& summary, const std::string& path) {
  static const Json absent;
  const Json::json_pointer pointer(path);
  return summary.contains(pointer) ? summary.at(pointer) : absent;
}

[[noreturn]] void refuse(const std::string& dataset) {
  throw input_error("the dataset {} does not fit the rest of the run's results", dataset);
}

/// The nodes along each axis, if they are every combination of some x, y and z, with x fastest.
std::vector<std::size_t> grid_of(const Matrix<double>& points) {
  std::vector<std::size_t> shape;
  std::size_t stride = 1;
  for (std::size_t axis = 0; axis < points.columns(); ++axis) {
    std::size_t count = 1;
    while (count * stride < points.rows() &&
           points(count * stride, axis) > points((count - 1) * stride, axis)) {
      ++count;
    }
    for (std::size_t node = 0; node < points.rows(); ++node) {
      if (points(node, axis) != points(node / stride % count * stride, axis)) return {};
    }
    if (count < 2) return {};
    shape.push_back(count);
    stride *= count;
  }
  return stride == points.rows() && shape.size() >= 2 ? shape : std::vector<std::size_t>();
}

Mesh read_mesh(const store::Hdf5Reader& file) {
  Mesh mesh{file.grid("coordinates")};
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (mesh.dimension() > coordinate_names.size() || mesh.nodes() == 0 ||
      !std::ranges::all_of(mesh.coordinates.values(), is_finite)) {
    refuse("coordinates");
  }
  if (file.has("cells")) mesh.cells = file.grid("cells");
  if (mesh.cells.values().empty()) return {mesh.coordinates, {}, grid_of(mesh.coordinates)};

  const auto is_node = [&](double i) { return i >= 0 && i < to_real(mesh.nodes()); };
  if (mesh.dimension() < 2 || mesh.cells.columns() != mesh.dimension() + 1 ||
      !std::ranges::all_of(mesh.cells.values(), is_node)) {
    refuse("cells");
  }
  return mesh;
}

}  // namespace

Run::Run(const std::filesystem::path& folder)
    : folder_(folder),
      file_(output_of(folder, results::file::results)),
      summary_(std::make_unique<Json>(read_summary(output_of(folder, results::file::summary)))),
      mesh_(read_mesh(file_)) {}

Run::~Run() = default;

double Run::number(const std::string& pointer) const {
  const Json& value = entry(*summary_, pointer);
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  return value.is_number() ? value.get<double>() : NAN;
}

std::string Run::text(const std::string& pointer) const {
  const Json& value = entry(*summary_, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

std::vector<std::string> Run::entries(const std::string& pointer) const {
  const Json& value = entry(*summary_, pointer);
  std::vector<std::string> pointers;
  if (!value.is_structured()) return pointers;
  for (const auto& item : value.items()) {
    pointers.push_back((Json::json_pointer(pointer) / item.key()).to_string());
  }
  return pointers;
}

std::vector<std::string> Run::texts(const std::string& dataset) const {
  return file_.has(dataset) ? file_.texts(dataset) : std::vector<std::string>();
}

std::string Run::attribute(const std::string& group, const std::string& name) const {
  const Record all = file_.attributes(group);
  return all.contains(name) ? ensgen::field<std::string>(all, name) : "";
}

Matrix<double> Run::matrix(const std::string& dataset, std::size_t columns) const {
  Matrix<double> values = file_.has(dataset) ? file_.grid(dataset) : Matrix<double>();
  if (values.values().empty()) return {0, columns};
  if (values.columns() != columns) refuse(dataset);
  return values;
}

std::vector<double> Run::field(const std::string& dataset) const {
  return numbers(file_, dataset, mesh_.nodes());
}

std::string Run::largest_model(const std::string& generator) const {
  for (const char* const top : {"models/", "sampling/"}) {
    const std::vector<std::string> sizes = file_.members(top + generator);
    if (sizes.empty()) continue;
    const auto by_number = [](const std::string& size) { return std::pair(size.size(), size); };
    return formatted("{}{}/{}/dataset-1", top, generator, std::ranges::max(sizes, {}, by_number));
  }
  return "";
}

std::vector<double> numbers(const store::Hdf5Reader& file, const std::string& dataset,
                            std::size_t count) {
  std::vector<double> values(count, NAN);
  if (count == 0 || !file.has(dataset)) return values;
  const Matrix<double> stored = file.grid(dataset);
  if (stored.values().size() != count) refuse(dataset);
  std::ranges::copy(stored.values(), values.begin());
  return values;
}

std::vector<std::string> generators_of(const Run& run) {
  return distinct(run.texts("errors/generator"));
}

std::size_t pen_of(const Run& run, const std::string& generator) {
  const std::vector<std::string> all = generators_of(run);
  return all.empty() ? 1 : std::ranges::find(all, generator) - all.begin();
}

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::vector<std::string> distinct(const std::vector<std::string>& names) {
  std::set<std::string_view> seen;
  std::vector<std::string> kept;
  std::ranges::copy_if(names, std::back_inserter(kept),
                       [&](const std::string& name) { return seen.insert(name).second; });
  return kept;
}

}  // namespace ensgen::report
