#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "estimate/estimate.hpp"
#include "store/hdf5_writer.hpp"

namespace ensgen::results {

/// The Sobol indices of an estimate, which must outlive it.
class SobolTables {
 public:
  SobolTables(const estimate::Options& options, const estimate::Estimate& found);

  /// A row for each parameter of each named output and each quantity.
  store::Table of_scalars() const;
  /// A row for each node, without its coordinates.
  store::Table of_nodes() const;

  void write(store::Hdf5Writer& file) const;
  /// The largest indices of the first few scalars.
  void print(std::ostream& out) const;

 private:
  std::vector<double> at_nodes(const std::vector<double>& all) const;

  const estimate::Sensitivity* found_;
  std::vector<std::string> parameters_;
  std::size_t nodes_;
  /// The names of the entries after the nodes.
  std::vector<std::string> scalars_;
};

}  // namespace ensgen::results
