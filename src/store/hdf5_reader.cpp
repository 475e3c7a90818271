#include "store/hdf5_reader.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "core/format.hpp"
#include "store/hdf5_access.hpp"

namespace ensgen::store {
namespace {

Value value_of(const HighFive::Attribute& attribute) {
  const HighFive::DataTypeClass type = attribute.getDataType().getClass();
  if (type == HighFive::DataTypeClass::String) return attribute.read<std::string>();
  if (type == HighFive::DataTypeClass::Integer) return attribute.read<std::int64_t>();
  return attribute.read<double>();
}

template <class T>
Matrix<T> matrix_of(const HighFive::DataSet& dataset) {
  const std::vector<std::size_t> shape = dataset.getDimensions();
  Matrix<T> matrix(shape[0], shape[1]);
  dataset.read_raw(matrix.values().data());
  return matrix;
}

Value value_of(const HighFive::DataSet& dataset) {
  if (dataset.getDimensions().size() != 2) return dataset.read<std::vector<double>>();
  if (dataset.getDataType().getSize() == sizeof(float)) return matrix_of<float>(dataset);
  return matrix_of<double>(dataset);
}

}  // namespace

template <class Read>
auto Hdf5Reader::guarded(const Read& read) const {
  const HighFive::SilenceHDF5 silence;
  try {
    return read();
  } catch (const HighFive::Exception& error) {
    throw input_error("cannot read {}: {}", path_.string(), error.what());
  }
}

Hdf5Reader::Hdf5Reader(std::filesystem::path path)
    : path_(std::move(path)), file_(guarded([&] {
        return std::make_unique<HighFive::File>(path_.string(), HighFive::File::ReadOnly,
                                                without_locks());
      })) {}

Hdf5Reader::~Hdf5Reader() = default;

bool Hdf5Reader::has(const std::string& path) const {
  return guarded([&] { return file_->exist(path); });
}

std::vector<std::string> Hdf5Reader::texts(const std::string& dataset) const {
  return guarded([&] {
    const HighFive::DataSet source = file_->getDataSet(dataset);
    std::vector<std::string> all;
    if (source.getElementCount() > 0) source.read(all);
    return all;
  });
}

std::vector<std::string> Hdf5Reader::members(const std::string& group) const {
  return guarded([&] {
    return file_->exist(group) ? file_->getGroup(group).listObjectNames()
                               : std::vector<std::string>();
  });
}

Record Hdf5Reader::attributes(const std::string& group) const {
  return guarded([&] {
    const HighFive::Group node = file_->getGroup(group);
    Record record;
    for (const std::string& name : node.listAttributeNames()) {
      record.emplace(name, value_of(node.getAttribute(name)));
    }
    return record;
  });
}

Record Hdf5Reader::read(const std::string& group) const {
  return guarded([&] {
    Record record = attributes(group);
    for (const std::string& name : members(group)) {
      const std::string path = formatted("{}/{}", group, name);
      if (file_->getObjectType(path) == HighFive::ObjectType::Group) {
        nest(record, name, read(path));
      } else {
        record.emplace(name, value_of(file_->getDataSet(path)));
      }
    }
    return record;
  });
}

std::vector<std::string> Hdf5Reader::datasets(const std::string& group) const {
  constexpr std::ptrdiff_t deepest = 8;  // Links can make a loop.
  return guarded([&] {
    std::vector<std::string> paths;
    for (const std::string& name : members(group.empty() ? "/" : group)) {
      const std::string path = formatted("{}/{}", group, name);
      const HighFive::ObjectType type = file_->getObjectType(path);
      if (type == HighFive::ObjectType::Dataset) paths.push_back(path);
      if (type == HighFive::ObjectType::Group && std::ranges::count(path, '/') < deepest) {
        std::ranges::move(datasets(path), std::back_inserter(paths));
      }
    }
    return paths;
  });
}

void Hdf5Reader::require_whole(const std::string& dataset) const {
  guarded([&] {
    const HighFive::DataSet source = file_->getDataSet(dataset);
    const HighFive::DataSetCreateProps properties = source.getCreatePropertyList();
    if (H5Pget_layout(properties.getId()) != H5D_VIRTUAL) {
      H5D_space_status_t status = H5D_SPACE_STATUS_ERROR;
      H5Dget_space_status(source.getId(), &status);
      if (status == H5D_SPACE_STATUS_ALLOCATED || source.getElementCount() == 0) return;
      throw input_error("{}:{} has parts that were never written", path_.string(), dataset);
    }
    std::size_t count = 0;
    H5Pget_virtual_count(properties.getId(), &count);
    for (std::size_t i = 0; i < count; ++i) {
      std::array<char, PATH_MAX> name{};
      H5Pget_virtual_filename(properties.getId(), i, name.data(), name.size());
      const std::filesystem::path part = name.data();
      const std::filesystem::path folder = path_.parent_path();
      if (part == "." || exists(part) || exists(folder / part) || exists(folder / part.filename()))
        continue;
      throw input_error("{}:{} lies partly in {}, which is missing", path_.string(), dataset,
                        part.string());
    }
  });
}

Matrix<double> Hdf5Reader::grid(const std::string& dataset) const {
  return guarded([&] {
    const HighFive::DataSet source = file_->getDataSet(dataset);
    std::vector<std::size_t> shape = source.getDimensions();
    if (shape.size() > 2) std::erase(shape, 1);
    if (shape.size() > 2) {
      throw input_error("{}:{} has {} dimensions, but a grid has one or two", path_.string(),
                        dataset, shape.size());
    }
    shape.insert(shape.begin(), 2 - shape.size(), 1);
    Matrix<double> values(shape[0], shape[1]);
    source.read_raw(values.values().data());
    return values;
  });
}

}  // namespace ensgen::store
