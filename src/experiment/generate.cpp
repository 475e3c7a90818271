#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <iostream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "experiment/commands.hpp"
#include "experiment/generators.hpp"
#include "experiment/run_folder.hpp"
#include "experiment/run_output.hpp"
#include "store/ensemble_file.hpp"
#include "store/hdf5_reader.hpp"

namespace ensgen::experiment {
namespace {

constexpr std::size_t block_size = 128;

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

/// By default the only generator, its largest size and its first dataset.
ModelId chosen_model(const store::Hdf5Reader& file, const Invocation& invocation) {
  const std::vector<std::string> generators = file.members("models");
  const std::string folder = invocation.subject.string();
  if (generators.empty()) throw InputError(folder + " holds no generator: its run fitted none");
  if (generators.size() > 1 && !invocation.generator) {
    throw InputError(
        std::format("{} holds {}; choose one with --generator", folder, listed(generators)));
  }
  const std::string generator =
      one_of(generators, folded(invocation.generator.value_or(generators.front())), "generator");
  const std::vector<std::size_t> sizes = numbers_in(file, "models/" + generator);
  const std::size_t size = one_of(sizes, invocation.size.value_or(sizes.back()), "size");
  const std::vector<std::size_t> datasets =
      numbers_in(file, std::format("models/{}/size-{}", generator, size));
  return {generator, size, one_of(datasets, invocation.dataset.value_or(datasets[0]), "dataset")};
}

Case stored_case(const store::Hdf5Reader& file, const Invocation& invocation) {
  const Record root = file.attributes("/");
  const std::string folder = invocation.subject.string();
  if (!root.contains("case")) throw InputError(folder + " holds no results of ensgen");
  const auto& text = field<std::string>(root, "case");
  const Case fitted = read_case(text, folder);
  Case spec = read_case(text, folder, invocation.overrides);
  for (const std::string table : {"problem", "generator"}) {
    if (spec.lines(table + '.') != fitted.lines(table + '.')) {
      throw InputError(std::format("--set cannot change `{}`: the model is fitted already", table));
    }
  }
  return spec;
}

/// Rows that are made a block at a time, as they are asked for in order.
store::Rows in_blocks(std::size_t count, std::size_t outputs,
                      const std::function<Matrix<double>(std::size_t, std::size_t)>& make) {
  return {
      count, outputs, [=, block = Matrix<double>()](std::size_t i) mutable {
        if (i % block_size == 0) block = make(i, std::min(block_size, count - i));
        const std::span<const double> row = block.row(i % block_size);
        if (!std::ranges::all_of(row, [](double value) { return std::isfinite(value); })) {
          throw std::runtime_error("the model diverged in training: its samples are not finite");
        }
        return std::vector(row.begin(), row.end());
      }};
}

}  // namespace

void generate(const Invocation& invocation, farm::Farm& /*farm*/) {
  const store::EnsembleFile output(invocation.out);
  const std::filesystem::path results = invocation.subject / "results.h5";
  if (std::error_code absent; !exists(results, absent)) {
    throw InputError(std::format("{} is not the folder of a finished study or estimate",
                                 invocation.subject.string()));
  }
  for (const std::filesystem::path& own : RunFolder::files_in(invocation.subject)) {
    if (std::error_code absent; equivalent(invocation.out, own, absent)) {
      throw InputError(std::format("--out {} would overwrite the run's results", own.string()));
    }
  }
  const store::Hdf5Reader file(results);
  const Case spec = stored_case(file, invocation);
  const ModelId model = chosen_model(file, invocation);
  Record saved = file.read(model.group());
  const std::unique_ptr<Problem> problem = spec.problem.make(0);
  const std::size_t outputs = problem->coordinates().rows();
  const Seed seed = spec.seed.child("generate");
  Record extra{{"case", spec.resolved}, {"model", model.group()}};

  if (spec.generators.contains(model.generator)) {
    const auto generator = generator_named(spec, model.generator);
    generator->load(subrecord(saved, "model"));
    const auto draw = [&](std::size_t first, std::size_t count) {
      return generator->sample(count, seed.child(first));
    };
    output.write(problem->coordinates(), in_blocks(invocation.count, outputs, draw), extra);
  } else {
    const algebra::Subspace frame{take<Matrix<double>>(saved, "frame")};
    const Conditions conditions = conditions_in(frame, spec, *problem);
    const auto generator =
        conditional_named(spec, field<std::string>(saved, "generator"), conditions);
    generator->load(subrecord(saved, "model"));
    extra.emplace("parameters", conditions.draw(invocation.count, seed));
    const auto predict = [&](std::size_t first, std::size_t count) {
      const auto& parameters = field<Matrix<double>>(extra, "parameters");
      return frame.lift(
          generator->predict(algebra::copy_of(algebra::rows_of(parameters, first, count))));
    };
    output.write(problem->coordinates(), in_blocks(invocation.count, outputs, predict), extra);
  }
  std::cout << std::format("Wrote {} samples of {} nodes from {} (size {}, dataset {}) to {}\n",
                           invocation.count, outputs, model.generator, model.size, model.dataset,
                           invocation.out.string());
}

}  // namespace ensgen::experiment
