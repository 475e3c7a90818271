#include "experiment/runner.hpp"

#include <algorithm>
#include <format>
#include <iostream>

#include <nlohmann/json.hpp>

#include "experiment/tasks.hpp"
#include "farm/world.hpp"
#include "fem/session.hpp"
#include "report/report.hpp"
#include "store/overwriting.hpp"

namespace ensgen::experiment {

Runner::Runner(const Invocation& invocation, farm::Farm& farm, Purpose purpose)
    : invocation_(invocation),
      spec_(read_case(invocation)),
      problem_(ready_problem(spec_, purpose, farm)),
      folder_(invocation, name_of(purpose), spec_),
      failures_(folder_.failed(), spec_.problem.leaves_out_failures),
      plan_(farm, folder_.journal()),
      model_check_(spec_, folder_.journal(), plan_,
                   {.place = invocation.out, .failed = folder_.failed(), .on_vouching = [this] {
                      folder_.record_identity();
                    }}) {
  farm.brief(briefing(spec_, invocation.petsc_options, planned_solves(purpose)));
}

void Runner::write_results(const std::function<void(store::Hdf5Writer&)>& fill) {
  model_check_.finish();
  stages_ = plan_.finish();
  notes_ = spec_.notes;
  std::ranges::copy(model_check_.notes(), back_inserter(notes_));
  // They describe the models of the results that are about to be replaced.
  if (exists(invocation_.out / "residuals.h5")) {
    for (const std::filesystem::path& stale : store::residual_results_in(invocation_.out))
      remove(stale);
  }
  store::write_hdf5(folder_.results(), [&](store::Hdf5Writer& file) {
    file.write("", Record{{"case", spec_.resolved},
                          {"petsc_options", invocation_.petsc_options},
                          {"versions/ensgen", ENSGEN_VERSION},
                          {"versions/hdf5", store::hdf5_version()},
                          {"versions/libtorch", ENSGEN_TORCH_VERSION},
                          {"versions/mpi", farm::mpi_version()},
                          {"versions/petsc", fem::petsc_version()}});
    file.write("case_files", spec_.data);
    file.write("", store::Table{{"parameter_names", spec_.problem.inputs.names()}});
    places_of(spec_, *problem_).write(file);
    if (const Matrix<int> cells = problem_->cells(); cells.rows() > 0) file.write("cells", cells);
    if (!notes_.empty()) file.write("", store::Table{{"notes", notes_}});
    fill(file);
    if (failures_.left_out() > 0) file.write("failures", failures_.table());
  });
}

void Runner::conclude(const nlohmann::ordered_json& more, const std::string& tables) const {
  const auto stage = [&](const std::string& name) {
    const auto found = std::ranges::find(stages_, name, &Stage::name);
    return found == stages_.end() ? Stage{} : *found;
  };
  const Stage solves = stage(solve_stage);
  const Stage reference = stage(reference_stage);
  const Stage trainings = stage(training_stage);
  const std::size_t rows = spec_.problem.rows;

  nlohmann::ordered_json summary{{"solves", solves.total + reference.total + rows},
                                 {"solves_reused", solves.reused + reference.reused + rows},
                                 {"solves_failed", failures_.left_out()},
                                 {"trainings", trainings.total},
                                 {"trainings_reused", trainings.reused},
                                 {"seconds", clock_.seconds()}};
  for (const Stage& each : stages_) summary["rank_seconds"][each.name] = each.seconds;
  if (!notes_.empty()) summary["notes"] = notes_;
  summary.update(more);
  store::publish_text(folder_.summary(), [&](std::ostream& out) {
    out << summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  });

  report::write_report(invocation_.out);

  print_notes(std::cout, notes_);
  if (failures_.left_out() > 0) {
    std::cout << std::format("{} Their logs are in {}.\n", left_out_warning(failures_.left_out()),
                             folder_.failed().string());
  }
  std::cout << std::format("Results are in {}: report.html, {}, results.h5 and summary.json\n",
                           invocation_.out.string(), tables);
}

}  // namespace ensgen::experiment
