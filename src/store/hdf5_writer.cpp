#include "store/hdf5_writer.hpp"

#include <algorithm>
#include <cerrno>
#include <optional>
#include <system_error>

#include "core/format.hpp"
#include "store/files.hpp"
#include "store/hdf5_access.hpp"

namespace ensgen::store {
namespace {

constexpr std::int64_t format_version = 2;

template <class T>
void store(HighFive::Group& group, const std::string& name, const T& scalar) {
  group.createAttribute(name, scalar);
}

template <class T>
void store(HighFive::Group& group, const std::string& name, const std::vector<T>& values) {
  group.createDataSet(name, values);
}

template <class T>
void store(HighFive::Group& group, const std::string& name, const Matrix<T>& matrix) {
  group.createDataSet<T>(name, HighFive::DataSpace({matrix.rows(), matrix.columns()}))
      .write_raw(matrix.values().data());
}

template <class Variant>
void store_at(HighFive::File& file, const std::filesystem::path& path, const Variant& value) {
  const std::string parent = path.parent_path();
  HighFive::Group group = file.exist(parent) ? file.getGroup(parent) : file.createGroup(parent);
  std::visit([&](const auto& held) { store(group, path.filename().string(), held); }, value);
}

std::filesystem::path rooted(const std::string& name) { return std::filesystem::path("/") / name; }

/// Buffered data is written as its dataset closes, and HDF5 crashes after a close that fails.
struct Unbuffered {
  static void apply(hid_t list) { H5Pset_sieve_buf_size(list, 0); }
};

}  // namespace

void Hdf5Writer::write(const std::string& group, const Record& record) {
  for (const auto& [name, value] : record) store_at(*file_, rooted(group) / name, value);
}

void Hdf5Writer::write(const std::string& group, const Table& table) {
  for (const Column& column : table) store_at(*file_, rooted(group) / column.name, column.cells);
}

void Hdf5Writer::write(const std::string& dataset, const Rows& rows) {
  const HighFive::DataSet target =
      file_->createDataSet<double>(dataset, HighFive::DataSpace({rows.count, rows.columns}));
  const std::size_t rows_at_once = 1 + (std::size_t{1} << 16U) / rows.columns;
  for (std::size_t first = 0; first < rows.count; first += rows_at_once) {
    Matrix<double> block(std::min(rows_at_once, rows.count - first), rows.columns);
    for (std::size_t i = 0; i < block.rows(); ++i) block.set_row(i, rows.row(first + i));
    target.select({first, 0}, {block.rows(), block.columns()}).write_raw(block.values().data());
  }
}

void Hdf5Writer::write(const std::string& dataset, const Matrix<int>& indices) {
  HighFive::Group root = file_->getGroup("/");
  store(root, dataset, indices);
}

void Hdf5Writer::link_rows(const std::string& file, const std::string& matrix, std::size_t rows,
                           std::size_t columns) {
  struct RowOf {
    const char* file;
    const char* matrix;
    hid_t whole;
    hid_t row;
    void apply(hid_t list) const { H5Pset_virtual(list, whole, file, matrix, row); }
  };
  const HighFive::DataSpace space(columns);
  for (std::size_t i = 0; i < rows; ++i) {
    const HighFive::DataSpace row =
        HighFive::HyperSlab(HighFive::RegularHyperSlab({i, 0}, {1, columns}))
            .apply(HighFive::DataSpace({rows, columns}));
    HighFive::DataSetCreateProps properties;
    properties.add(RowOf{file.c_str(), matrix.c_str(), space.getId(), row.getId()});
    file_->createDataSet<double>(formatted("{}/{}", matrix, i), space, properties);
  }
}

void write_hdf5(const std::filesystem::path& path, const std::function<void(Hdf5Writer&)>& fill) {
  publish(path, [&](const std::filesystem::path& partial) {
    const HighFive::SilenceHDF5 errors_become_exceptions;
    HighFive::FileAccessProps access = without_locks();
    access.add(Unbuffered{});
    std::optional<HighFive::File> file;
    try {
      errno = 0;
      file.emplace(partial.string(), HighFive::File::Truncate, access);
      Hdf5Writer writer(*file);
      writer.write("", Record{{"format_version", format_version}});
      fill(writer);
      file->flush();
    } catch (const HighFive::Exception&) {
      const int cause = errno;  // HDF5's own message does not say.
      if (cause != ENOSPC && cause != EDQUOT && cause != EFBIG) throw;
      if (file) std::filesystem::resize_file(partial, 0);  // Closing needs room too.
      throw std::system_error(cause, std::generic_category());
    }
  });
}

std::string hdf5_version() {
  return formatted("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

}  // namespace ensgen::store
