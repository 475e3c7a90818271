#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model.hpp"
#include "core/settings.hpp"
#include "external/command.hpp"
#include "sampling/inputs.hpp"

namespace ensgen::cases {

using QuantityReader = std::function<QuantitySpec(Settings& quantity)>;

struct Constant {
  std::string name;
  /// Among all the parameters, as a solver takes them.
  std::size_t place;
  std::variant<double, std::string> value;
};

/// What a run must know of a solver of the user's, which may fail, or change between runs.
struct UserSolver {
  bool leaves_out_failures = false;
  /// Whether the user says that saved solves still hold.
  bool same_model = false;
  /// The share of an output's size by which the user says that two solves may differ.
  std::optional<double> noise;
  /// If it is one, whose files are then watched.
  std::optional<external::Command> command;
  /// The addresses of its servers, if it has several, and what compares them at some inputs.
  std::vector<std::string> servers;
  std::function<void(std::span<const double> inputs, std::optional<double> noise)> compare_servers;
};

/// A problem as its reader found it. It has all that is known without making the model.
struct ProblemCase {
  /// Takes the number of solves that the run plans, which may decide the solver. Throws InputError
  /// for what only the whole mesh can show.
  std::function<std::unique_ptr<Model>(std::size_t planned_solves)> make;
  sampling::Inputs inputs;
  /// The parameters that never vary, which are no inputs.
  std::vector<Constant> constants;
  QuantityReader read_quantity;

  std::size_t outputs = 0;
  bool has_named_outputs = false;
  bool lies_on_a_mesh = false;
  /// Rough, in bytes.
  double solver_memory = 0;

  std::optional<UserSolver> solver;
  // For snapshots. Only the master has their values.
  std::size_t rows = 0;
  std::shared_ptr<const Solves> snapshots;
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

#define PROBLEM(kind, reader) ProblemCase reader(Settings&, CaseFiles&);
#include "case/problems.def"
#undef PROBLEM

}  // namespace ensgen::cases
