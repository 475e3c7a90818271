#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "algebra/subspace.hpp"
#include "experiment/tasks.hpp"

namespace ensgen::experiment {

/// Rows that are predicted together.
inline constexpr std::size_t prediction_block = 1024;

/// What a rank derives from the shared frame. See fold_tasks.hpp.
class FrameBench {
 public:
  explicit FrameBench(Workbench& bench);

  /// The request's generator: the one under its key, or else the one that it carries, if any.
  ConditionalGenerator& generator(const Record& request);

  Matrix<double> samples(ConditionalGenerator& generator, const Matrix<double>& parameters) const;

  const algebra::Subspace& subspace() const { return frame_; }
  std::size_t rank() const { return frame_.rank(); }
  std::size_t width() const { return rank() + quantities_.size(); }

 private:
  const Case* spec_;
  std::optional<int> gpu_;
  algebra::Subspace frame_;
  Conditions conditions_;
  std::vector<Quantity> quantities_;
  std::vector<algebra::Subspace> probes_;  // the frame, as each quantity's probes see it
  std::map<std::string, std::unique_ptr<ConditionalGenerator>> generators_;
};

}  // namespace ensgen::experiment
