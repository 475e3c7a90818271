#include "experiment/finished_run.hpp"

#include <algorithm>
#include <format>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ensgen::experiment {
namespace {

/// The numbers N of the members "STEM-N" of a group, in ascending order.
std::vector<std::size_t> numbers_in(const store::Hdf5Reader& file, const std::string& group) {
  std::vector<std::size_t> numbers;
  for (const std::string& name : file.members(group)) {
    numbers.push_back(std::stoul(name.substr(name.find('-') + 1)));
  }
  std::ranges::sort(numbers);
  return numbers;
}

template <class T>
T one_of(const std::vector<T>& saved, const T& wanted, const std::string& option) {
  if (std::ranges::find(saved, wanted) != saved.end()) return wanted;
  std::vector<std::string> names;
  names.reserve(saved.size());
  for (const T& each : saved) names.push_back(std::format("{}", each));
  throw InputError(std::format("no model is saved for --{} {}; the folder has {}", option, wanted,
                               listed(names)));
}

std::filesystem::path results_in(const std::filesystem::path& folder) {
  if (std::error_code absent; !exists(folder / "results.h5", absent)) {
    throw InputError(folder.string() + " is not the folder of a finished study or estimate");
  }
  return folder / "results.h5";
}

Case stored_case(const store::Hdf5Reader& file, const Invocation& invocation) {
  const Record root = file.attributes("/");
  const std::string folder = invocation.subject.string();
  if (!root.contains("case")) throw InputError(folder + " holds no results of ensgen");
  for (const std::string& assignment : invocation.overrides) {
    const std::string key = folded(assignment.substr(0, assignment.find('=')));
    for (const std::string table : {"problem", "parameter", "correlation", "generator"}) {
      if (key.substr(0, key.find('.')).find(table) == std::string::npos) continue;
      throw InputError(std::format("--set cannot change `{}`: the model is fitted already", table));
    }
  }
  const Record data = file.has("case_files") ? file.read("case_files") : Record();
  return read_case(field<std::string>(root, "case"), folder, invocation.overrides, &data);
}

}  // namespace

FinishedRun::FinishedRun(const Invocation& invocation)
    : invocation_(invocation),
      file_(results_in(invocation.subject)),
      spec_(stored_case(file_, invocation)) {}

std::vector<ModelId> FinishedRun::models() const {
  std::vector<std::string> generators = file_.members("models");
  if (generators.empty()) {
    throw InputError(invocation_.subject.string() + " holds no generator: its run saved none");
  }
  if (invocation_.generator)
    generators = {one_of(generators, folded(*invocation_.generator), "generator")};
  std::vector<ModelId> chosen;
  for (const std::string& generator : generators) {
    const std::vector<std::size_t> sizes = numbers_in(file_, "models/" + generator);
    const std::size_t size = one_of(sizes, invocation_.size.value_or(sizes.back()), "size");
    const std::vector<std::size_t> datasets =
        numbers_in(file_, std::format("models/{}/size-{}", generator, size));
    chosen.push_back(
        {generator, size, one_of(datasets, invocation_.dataset.value_or(datasets[0]), "dataset")});
  }
  return chosen;
}

}  // namespace ensgen::experiment
