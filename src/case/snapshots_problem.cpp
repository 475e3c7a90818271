
#include "case/solver_problem.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "store/snapshots.hpp"

namespace ensgen::cases {

ProblemCase read_snapshots(Settings& root, CaseFiles& files) {
  Settings& problem = root.table("problem");
  ParameterList list = read_parameters(root, false);
  std::vector<Parameter>& parameters = list.uncertain;
  store::SnapshotSource source{files.path(problem.text("file", required)),
                               mapped(parameters, &Parameter::name),
                               mapped(list.constants, &Constant::name)};
  if (problem.has("outputs")) source.outputs = read_outputs(problem, "u").all();
  if (problem.has("parameters_file")) {
    root.require("parameter");
    source.parameters_file = files.path(problem.text("parameters_file", required));
  }

  ProblemCase result;
  const Record table = files.content("snapshots", [&] {
    store::Snapshots read = store::read_snapshots(source);
    extend(files.notes, read.notes);
    Record shared{{"parameters", read.parameters},
                  {"coordinates", read.places.coordinates},
                  {"names", packed(read.places.names)},
                  {"digest", static_cast<std::int64_t>(
                                 digest_of(bytes_of<double>(read.solutions.values())))}};
    result.snapshots =
        std::make_shared<const Solves>(std::move(read.parameters), std::move(read.solutions));
    return shared;
  });
  const auto& rows = field<Matrix<double>>(table, "parameters");
  const auto& coordinates = field<Matrix<double>>(table, "coordinates");
  if (rows.rows() < 8)
    problem.refuse("file", formatted("has {} samples, but it takes at least 8", rows.rows()));
  for (std::size_t j = 0; j < parameters.size(); ++j) {
    if (!parameters[j].law.source.empty())
      parameters[j].table->refuse("distribution", "cannot be samples here");
    if (!parameters[j].law.quantile)
      parameters[j].law = sampling::empirical(rows.column(j), "snapshots");
  }

  result.rows = rows.rows();
  result.inputs = read_inputs(root, std::move(parameters), files);
  const auto no_solver = [](std::span<const double>, const Evaluation&) -> std::vector<double> {
    throw InputError("`problem.kind` is \"snapshots\", so there is no solver");
  };
  external::BlackBox box{.solver = no_solver,
                         .coordinates = coordinates,
                         .names = OutputNames(unpacked(field<std::string>(table, "names")))};
  describe_outputs(result, box);
  result.make = [box](std::size_t) { return make_model(box); };
  return result;
}

}  // namespace ensgen::cases
