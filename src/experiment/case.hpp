#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/problem.hpp"
#include "core/seed.hpp"
#include "experiment/estimate_case.hpp"
#include "experiment/invocation.hpp"
#include "experiment/tune_case.hpp"
#include "neural/options.hpp"
#include "reduced/gaussian_process.hpp"
#include "reduced/minimal_residual.hpp"
#include "reduced/pca.hpp"
#include "sampling/design.hpp"
#include "transport/w1.hpp"

namespace ensgen::experiment {

struct ProblemCase {
  /// Takes the number of solves that the run plans, which may decide the solver.
  std::function<std::unique_ptr<Problem>(std::size_t planned_solves)> make;
  /// One for each parameter.
  std::vector<sampling::Distribution> distributions;
  QuantityReader read_quantity;
  /// The nodes along each axis of the regular grid that the outputs lie on.
  std::size_t side = 0;
};

struct StudyCase {
  std::vector<std::size_t> sizes;  // ascending
  std::size_t datasets = 0;
  std::size_t generated = 0;
  std::size_t repetitions = 0;
  std::size_t reference = 0;
  sampling::Design reference_design = sampling::Design::sobol;
  // The key `generators`, by kind.
  std::vector<sampling::Design> baselines;  // random first, and always
  std::vector<std::string> generators;      // unconditional
  std::vector<std::string> estimators;
  std::optional<transport::Method> w1;
  /// At most two, whose distributions are compared.
  std::vector<QuantityCase> quantities;
};

using GeneratorOptions = std::variant<neural::Options, reduced::PcaOptions>;
using ConditionalOptions =
    std::variant<neural::Options, reduced::GaussianProcessOptions, reduced::MinimalResidualOptions>;

enum class Device : std::uint8_t { automatic, cpu, cuda };

/// A case file, checked in full.
struct Case {
  Seed seed{0};
  Device device = Device::automatic;
  ProblemCase problem;
  StudyCase study;
  EstimateCase estimate;
  TuneCase tune;
  std::map<std::string, GeneratorOptions> generators;
  std::map<std::string, ConditionalOptions> conditional_generators;
  /// TOML with a line for every key, defaults included. Reading it gives this case again.
  std::string resolved;

  /// Where some rank has one.
  bool trains_on_gpu(const std::string& generator) const;

  /// The lines of `resolved` that start with the prefix.
  std::string lines(std::string_view prefix) const;

  /// Stands for those lines in the journal's keys.
  std::uint64_t hash(std::string_view prefix) const { return Seed(0).child(lines(prefix)).bits(); }

  /// What decides every solve: the problem and the seed.
  std::string identity() const { return lines("problem.") + lines("seed "); }
};

/// Throws InputError, naming the file, the line and the key.
Case read_case(std::string_view text, const std::string& file,
               const std::vector<std::string>& overrides = {});

/// The case file of a command line, with its overrides.
Case read_case(const Invocation& invocation);

/// Throws InputError for a quantity that misses the mesh.
void check_quantities(const Case& spec, const Problem& problem);

}  // namespace ensgen::experiment
