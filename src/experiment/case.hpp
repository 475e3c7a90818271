#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <ostream>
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
#include "reduced/polynomial_chaos.hpp"
#include "sampling/design.hpp"
#include "store/ensemble_file.hpp"
#include "transport/w1.hpp"

namespace ensgen::experiment {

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
    std::variant<neural::Options, reduced::GaussianProcessOptions, reduced::MinimalResidualOptions,
                 reduced::PolynomialChaosOptions>;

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
  /// TOML with a line for every key, defaults included. Reading it with `data` gives this case
  /// again.
  std::string resolved;
  /// See CaseFiles.
  Record data;
  std::vector<std::filesystem::path> input_files;
  std::vector<std::string> notes;

  std::int64_t digest_of_data() const;

  /// Null unless that generator is a neural one.
  const neural::Options* network(const std::string& generator) const;

  /// This case with some keys changed, and without the snapshots' outputs.
  Case with(const std::vector<std::string>& overrides) const;

  /// Where some rank has one.
  bool trains_on_gpu(const std::string& generator) const;

  /// The lines of `resolved` that start with the prefix.
  std::string lines(std::string_view prefix) const;

  /// Stands for those lines in the journal's keys.
  std::uint64_t hash(std::string_view prefix) const { return Seed(0).child(lines(prefix)).bits(); }

  /// The problem, its inputs and the seed, as a case.
  std::string definition() const;

  /// Those of its lines that decide a solve's result. So do `data` and a solver's own files.
  std::string identity() const;
};

/// Throws InputError, naming the file, the line and the key. With `data`, it reads no file.
Case read_case(std::string_view text, const std::string& file,
               const std::vector<std::string>& overrides = {}, const Record* data = nullptr);

/// The case file of a command line, with its overrides.
Case read_case(const Invocation& invocation);

inline store::Places places_of(const Case& spec, const Problem& problem) {
  return {problem.coordinates(), spec.problem.output_names.all()};
}

void print_notes(std::ostream& out, const std::vector<std::string>& notes);

}  // namespace ensgen::experiment
