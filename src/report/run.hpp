#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "report/mesh.hpp"
#include "statistics/moments.hpp"
#include "store/hdf5_reader.hpp"

namespace ensgen::report {

/// The folder of a finished run. Most of what it may hold is optional, so what is absent reads as
/// empty or NaN. What is there but makes no sense is an InputError.
class Run {
 public:
  explicit Run(const std::filesystem::path& folder);
  ~Run();

  const std::filesystem::path& folder() const { return folder_; }
  const store::Hdf5Reader& file() const { return file_; }
  const Mesh& mesh() const { return mesh_; }

  // From summary.json, by a JSON pointer such as "/reference/solves". True and false are 1 and 0.
  double number(const std::string& pointer) const;
  std::string text(const std::string& pointer) const;
  /// The pointers to what an object or array holds.
  std::vector<std::string> entries(const std::string& pointer) const;

  // From results.h5.
  std::vector<std::string> texts(const std::string& dataset) const;
  std::string attribute(const std::string& group, const std::string& name) const;
  Matrix<double> matrix(const std::string& dataset, std::size_t columns) const;
  /// A value for each node.
  std::vector<double> field(const std::string& dataset) const;

  /// The group of a generator's model for the most solves and the first dataset, or "".
  std::string largest_model(const std::string& generator) const;

 private:
  std::filesystem::path folder_;
  store::Hdf5Reader file_;
  std::unique_ptr<const nlohmann::ordered_json> summary_;
  Mesh mesh_;
};

/// A dataset of `count` numbers, which are NaN if it is absent.
std::vector<double> numbers(const store::Hdf5Reader& file, const std::string& dataset,
                            std::size_t count);

/// The generators that a study compares, Monte Carlo first.
std::vector<std::string> generators_of(const Run& run);

/// The same in every figure.
std::size_t pen_of(const Run& run, const std::string& generator);

using statistics::rms;

/// What follows the last slash.
std::string last_part(const std::string& path);

/// Each name once, in the order of first appearance.
std::vector<std::string> distinct(const std::vector<std::string>& names);

}  // namespace ensgen::report
