#include "experiment/inputs_case.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/text.hpp"
#include "store/csv_reader.hpp"
#include "store/files.hpp"

namespace ensgen::experiment {
namespace {

void read_samples(std::vector<Parameter>& parameters, CaseFiles& files) {
  std::map<std::filesystem::path, std::vector<Parameter*>> by_file;
  for (Parameter& each : parameters) {
    if (each.law.quantile || each.law.source.empty()) continue;
    by_file[std::filesystem::path(each.law.source).lexically_normal()].push_back(&each);
  }
  for (std::size_t number = 0; const auto& [file, users] : by_file) {
    const std::filesystem::path path = files.path(file);
    std::vector<std::string> names;
    std::ranges::transform(users, back_inserter(names), &Parameter::name);
    const Record table = files.content(std::format("samples/{}", number++), [&] {
      return Record{
          {"rows", store::read_columns(store::read_text(path), path.string(), names).values}};
    });
    for (std::size_t j = 0; j < users.size(); ++j) {
      users[j]->law = sampling::empirical(field<Matrix<double>>(table, "rows").column(j), file);
    }
  }
}

void read_correlations(Settings& root, sampling::Inputs& inputs) {
  std::map<std::pair<std::size_t, std::size_t>, double> pairs;
  std::set<std::size_t> involved;
  for (Settings* table : root.tables("correlation")) {
    std::set<std::size_t> two;
    table->require("parameters");
    for (const std::string& name : table->choices("parameters", {}, inputs.names())) {
      const std::size_t j = std::ranges::find(inputs.names(), name) - inputs.names().begin();
      if (inputs.laws()[j].samples) {
        table->refuse("parameters",
                      std::format("has `{}`, whose samples are used as they are", name));
      }
      two.insert(j);
    }
    if (two.size() != 2) table->refuse("parameters", "must name two different parameters");
    const double value = table->real("coefficient", required,
                                     {.min = -1, .max = 1, .open_min = true, .open_max = true});
    if (!pairs.emplace(std::pair(*two.begin(), *two.rbegin()), value).second) {
      table->refuse("parameters", "names a pair for the second time");
    }
    involved.merge(two);
  }
  const std::vector<std::size_t> indices(involved.begin(), involved.end());
  Matrix<double> matrix(indices.size(), indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      matrix(i, j) = matrix(j, i) = i == j ? 1 : pairs[{indices[j], indices[i]}];
    }
  }
  if (!inputs.correlate(indices, matrix)) {
    root.refuse("correlation",
                "is impossible: with 0 for the pairs that it leaves out, its matrix is not "
                "positive definite");
  }
}

}  // namespace

std::vector<Parameter> read_parameters(Settings& root, bool needs_laws) {
  if (needs_laws) root.require("parameter");
  std::vector<Parameter> parameters;
  for (Settings* table : root.tables("parameter")) {
    Parameter& added = parameters.emplace_back(table->text("name", required),
                                               sampling::Distribution(), table, "name");
    if (added.name.empty()) table->refuse("name", "is empty");
    if (needs_laws) table->require("distribution");
    if (table->has("distribution"))
      added.law = sampling::read_distribution(table->table("distribution"));
  }
  return parameters;
}

sampling::Inputs read_inputs(Settings& root, std::vector<Parameter> parameters, CaseFiles& files) {
  std::set<std::string> seen;
  for (const Parameter& each : parameters) {
    if (seen.insert(folded(each.name)).second) continue;
    each.table->refuse(each.key,
                       std::format("makes a second parameter with the name `{}`", each.name));
  }
  read_samples(parameters, files);
  sampling::Inputs inputs;
  for (Parameter& each : parameters) inputs.add(std::move(each.name), std::move(each.law));
  read_correlations(root, inputs);
  return inputs;
}

}  // namespace ensgen::experiment
