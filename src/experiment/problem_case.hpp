#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/generator.hpp"
#include "core/output_names.hpp"
#include "core/problem.hpp"
#include "core/settings.hpp"
#include "fem/mesh.hpp"
#include "sampling/inputs.hpp"

namespace ensgen::experiment {

using QuantityReader = std::function<QuantitySpec(Settings& quantity)>;

struct Constant {
  std::string name;
  /// Among all the parameters, as a solver takes them.
  std::size_t place;
  std::variant<double, std::string> value;
};

struct ProblemCase {
  enum class Source : std::uint8_t { equation, solver, snapshots };

  Source source = Source::equation;
  /// Takes the number of solves that the run plans, which may decide the solver. Throws InputError
  /// for what only the whole mesh can show.
  std::function<std::unique_ptr<Problem>(std::size_t planned_solves)> make;
  sampling::Inputs inputs;
  QuantityReader read_quantity;

  std::size_t outputs = 0;
  /// Rough, in bytes.
  double solver_memory = 0;
  // The outputs have names, or lie on a regular grid with this many nodes a side, or on a mesh.
  OutputNames output_names;
  std::size_t side = 0;
  std::shared_ptr<const fem::Mesh> mesh;

  // For a solver of the user's.
  bool leaves_out_failures = false;
  /// Of a command and its files, as they are at the call.
  std::function<std::uint64_t()> digest_of_files;
  /// As a stored journal may have it, which no check has vouched for yet.
  std::function<std::uint64_t()> format_1_digest;
  /// The addresses of a model's servers, if it has several, and what compares them at some inputs.
  std::vector<std::string> servers;
  std::function<void(std::span<const double> inputs, std::optional<double> noise)> compare_servers;
  /// Whether the user says that saved solves still hold.
  bool same_model = false;
  /// The share of an output's size by which the user says that two solves may differ.
  std::optional<double> noise;
  /// The parameters that never vary, which are no inputs.
  std::vector<Constant> constants;

  // For snapshots. Only the master has them.
  std::size_t rows = 0;
  std::shared_ptr<const Dataset> snapshots;

  bool has_equation() const { return source == Source::equation; }
};

/// What the files that a case names hold. Only the master reads them, once; the other ranks, and
/// later commands on the run's folder, take the case together with `data`.
class CaseFiles {
 public:
  /// With `stored`, no file is read.
  CaseFiles(Settings& root, std::filesystem::path folder, const Record* stored);

  bool are_at_hand() const { return stored_ == nullptr; }

  /// What paths are relative to. Asking puts it in the resolved case.
  std::filesystem::path folder();

  /// A file in that folder. Throws InputError if reading it would take more memory than there is.
  std::filesystem::path path(const std::string& name);

  /// What `read` returns, or returned on the master.
  Record content(const std::string& group, const std::function<Record()>& read);

  Record data;
  /// Every file and folder that the case names.
  std::vector<std::filesystem::path> inputs;
  /// Sentences on what was read in a way that the user may not expect.
  std::vector<std::string> notes;

 private:
  Settings* root_;
  std::filesystem::path folder_;
  const Record* stored_;
};

/// Stands for the bytes in a run's folder, so it must never change.
std::uint64_t digest_of(std::string_view bytes);

// Records hold no lists of texts.
std::string packed(const std::vector<std::string>& names);
std::vector<std::string> unpacked(const Record& record, std::string_view key);

// Each reads the table `problem` of its kind.

ProblemCase read_diffusion(Settings& root, CaseFiles& files);
ProblemCase read_command(Settings& root, CaseFiles& files);
ProblemCase read_umbridge(Settings& root, CaseFiles& files);
ProblemCase read_snapshots(Settings& root, CaseFiles& files);
ProblemCase read_linked(Settings& root, CaseFiles& files);

/// What makes the problem of the kind "linked". A program sets it before it reads a case.
std::function<std::unique_ptr<Problem>()>& linked_problem();

}  // namespace ensgen::experiment
