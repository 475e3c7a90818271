#include "experiment/run_output.hpp"

#include <format>

namespace ensgen::experiment {

std::string ModelId::group(const std::string& top) const {
  return std::format("{}/{}/size-{}/dataset-{}", top, generator, size, dataset);
}

void write_solves(store::Hdf5Writer& file, const std::string& group, const SolveSet& set,
                  std::size_t count) {
  Matrix<double> parameters(count, set.run.spec->problem.inputs.size());
  const auto solution = [&](std::size_t row) {
    Record answer = set.answer(row);
    parameters.set_row(row, field<std::vector<double>>(answer, "parameters"));
    return take<std::vector<double>>(answer, "solution");
  };
  file.write(group + "/solutions", store::Rows{count, set.run.outputs(), solution});
  file.write(group, Record{{"parameters", parameters}});
}

}  // namespace ensgen::experiment
