#include "results/finished_run.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "execution/codec.hpp"
#include "results/layout.hpp"

namespace ensgen::results {
namespace {

/// The numbers N of the members "STEM-N" of a group, in ascending order.
std::vector<std::size_t> numbers_in(const store::Hdf5Reader& file, const std::string& group) {
  return sorted_set(mapped(file.members(group), [](const std::string& name) {
    return std::stoul(name.substr(name.find('-') + 1));
  }));
}

template <class T>
T one_of(const std::vector<T>& saved, const T& wanted, const std::string& option) {
  if (std::ranges::contains(saved, wanted)) return wanted;
  const auto names = mapped(saved, [](const T& each) { return formatted("{}", each); });
  throw input_error("no model is saved for --{} {}; the folder has {}", option, wanted,
                    listed(names));
}

std::filesystem::path results_in(const std::filesystem::path& folder) {
  if (std::error_code absent; !exists(folder / file::results, absent)) {
    throw InputError(folder.string() + " is not the folder of a finished study or estimate");
  }
  return folder / file::results;
}

cases::Case stored_case(const store::Hdf5Reader& file, const std::string& folder,
                        const std::vector<std::string>& overrides) {
  const Record root = file.attributes("/");
  if (!root.contains("case")) throw InputError(folder + " holds no results of ensgen");
  for (const std::string& assignment : overrides) {
    const std::string key = folded(assignment.substr(0, assignment.find('=')));
    for (const std::string table : {"problem", "parameter", "correlation", "generator"}) {
      if (!key.substr(0, key.find('.')).contains(table)) continue;
      throw input_error("--set cannot change `{}`: the model is fitted already", table);
    }
  }
  const Record data = file.has("case_files") ? file.read("case_files") : Record();
  return cases::read_case(field<std::string>(root, "case"), folder, overrides, &data);
}

}  // namespace

FinishedRun::FinishedRun(const std::filesystem::path& folder,
                         const std::vector<std::string>& overrides)
    : folder_(folder), file_(results_in(folder)), spec_(stored_case(file_, folder, overrides)) {}

std::vector<training::GeneratorId> FinishedRun::choose(const std::optional<std::string>& generator,
                                                       std::optional<std::size_t> size,
                                                       std::optional<std::size_t> dataset) const {
  std::vector<std::string> generators = file_.members("models");
  if (generators.empty()) {
    throw InputError(folder_.string() + " holds no generator: its run saved none");
  }
  if (generator) generators = {one_of(generators, folded(*generator), "generator")};
  std::vector<training::GeneratorId> chosen;
  for (const std::string& name : generators) {
    const std::vector<std::size_t> sizes = numbers_in(file_, "models/" + name);
    const std::size_t count = one_of(sizes, size.value_or(sizes.back()), "size");
    const std::vector<std::size_t> datasets =
        numbers_in(file_, formatted("models/{}/size-{}", name, count));
    chosen.push_back({name, count, one_of(datasets, dataset.value_or(datasets[0]), "dataset")});
  }
  return chosen;
}

Solves FinishedRun::solves_of(const training::GeneratorId& id) const {
  auto data = execution::from_record<Solves>(file_.read(formatted("datasets/{}", id.dataset)));
  data.parameters.resize_rows(id.size);
  data.solutions.resize_rows(id.size);
  return data;
}

std::size_t FinishedRun::left_out() const {
  return file_.has("failures") ? file_.texts("failures/solve").size() : 0;
}

std::vector<std::string> FinishedRun::notes() const {
  return file_.has("notes") ? file_.texts("notes") : std::vector<std::string>();
}

}  // namespace ensgen::results
