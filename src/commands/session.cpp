#include "commands/session.hpp"

#include "commands/commands.hpp"
#include "fem/session.hpp"
#include "resume/failures.hpp"

namespace ensgen::commands {
namespace {

/// All that a rank needs to know.
struct Briefing {
  std::string resolved_case;
  Record data;
  std::string petsc_options;
  std::size_t planned_solves;
};

struct Rank {
  fem::Session petsc;  // first, so that it outlives the model
  execution::Context context;
};

execution::Context context_for(const Briefing& briefing, std::optional<int> gpu, int rank) {
  const cases::Case spec =
      cases::read_case(briefing.resolved_case, "the resolved case", {}, &briefing.data);
  return execution::Context(spec.setup(briefing.planned_solves), rank,
                            spec.device == cases::Device::cpu ? std::nullopt : gpu);
}

}  // namespace

farm::Work make_work(const Bytes& briefing, std::optional<int> gpu, int rank) {
  const auto told = execution::from_record<Briefing>(decode(briefing));
  const std::shared_ptr<Rank> own(
      new Rank{fem::Session(told.petsc_options), context_for(told, gpu, rank)});
  return execution::work_in({own, &own->context});
}

Session::Session(const cases::Case& spec, execution::Setup setup, const std::string& petsc_options,
                 std::size_t planned_solves, farm::Farm& farm, Places places)
    : spec_(&spec),
      name_(std::move(places.name)),
      failed_(std::move(places.failed)),
      journal_(places.journal),
      executor_(std::move(setup), farm, journal_, std::move(places.status)) {
  farm.brief(encode(
      execution::to_record(Briefing{spec.resolved, spec.data, petsc_options, planned_solves})));
}

void Session::watch_solver(bool can_leave_out) {
  const std::optional<cases::UserSolver>& solver = spec_->problem.solver;
  if (!solver) return;
  executor_.inspect_solve =
      resume::Failures(failed_, can_leave_out && !solver->leaves_out_failures);
  model_check_ = std::make_unique<resume::ModelCheck>(*solver, journal_, executor_, name_, failed_);
}

std::vector<std::string> Session::finish() {
  std::vector<std::string> notes = spec_->notes;
  if (model_check_) extend(notes, model_check_->finish());
  executor_.end_progress();
  return notes;
}

}  // namespace ensgen::commands
