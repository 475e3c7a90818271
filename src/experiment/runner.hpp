#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "experiment/model_check.hpp"
#include "experiment/readiness.hpp"
#include "experiment/run_folder.hpp"
#include "experiment/solve_set.hpp"
#include "store/hdf5_writer.hpp"

namespace ensgen::experiment {

/// The beginning and the end that a study, an estimate and a tuning have in common.
class Runner {
 public:
  /// Reads and checks the case, claims the folder, and briefs the ranks.
  Runner(const Invocation& invocation, farm::Farm& farm, Purpose purpose);

  const Case& spec() const { return spec_; }
  const RunFolder& folder() const { return folder_; }
  Run run() { return {&spec_, problem_.get(), &folder_.journal(), &plan_, &failures_}; }

  /// Ends the progress, and publishes results.h5: the case, versions, mesh, failures and notes, and
  /// whatever `fill` writes.
  void write_results(const std::function<void(store::Hdf5Writer&)>& fill);

  /// Publishes summary.json, with `more` after the counts and times, and then the report. It tells
  /// the user where those and the `tables` are.
  void conclude(const nlohmann::ordered_json& more, const std::string& tables) const;

 private:
  Stopwatch clock_;
  Invocation invocation_;
  Case spec_;
  std::unique_ptr<Problem> problem_;
  RunFolder folder_;
  Failures failures_;
  Plan plan_;
  ModelCheck model_check_;
  std::vector<std::string> notes_;
  std::vector<Stage> stages_;
};

}  // namespace ensgen::experiment
