#include "fem/petsc.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "core/format.hpp"
#include "fem/session.hpp"

namespace ensgen::fem {

void check(PetscErrorCode code) {
  if (code == PETSC_SUCCESS) return;
  const char* general = nullptr;
  const char* specific = nullptr;
  (void)PetscErrorMessage(code, &general, &specific);
  const char* message = specific != nullptr && *specific != '\0' ? specific : general;
  const std::string text = std::string("PETSc: ") + (message != nullptr ? message : "error");
  // Only the user's options name types, packages and files.
  if (code == PETSC_ERR_ARG_UNKNOWN_TYPE || code == PETSC_ERR_MISSING_FACTOR ||
      code == PETSC_ERR_USER) {
    throw InputError(text);
  }
  throw std::runtime_error(text);
}

Session::Session(const std::string& options) {
  PETSC_COMM_WORLD = MPI_COMM_SELF;
  check(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
  // It is heeded only among the arguments.
  static std::string program = "ensgen";
  static std::string skip = "-skip_petscrc";
  static std::array<char*, 3> words{program.data(), skip.data(), nullptr};
  check(PetscInitializeNoPointers(2, words.data(), nullptr, nullptr));
  check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  check(PetscOptionsClear(nullptr));  // This rank's PETSC_OPTIONS may not be the master's.
  check(PetscOptionsInsertString(nullptr, options.c_str()));
}

Session::~Session() {
  (void)PetscPopErrorHandler();
  (void)PetscFinalize();
}

std::string expanded_options(const std::string& options) {
  const char* yaml = std::getenv("PETSC_OPTIONS_YAML");
  if (options.empty() && yaml == nullptr) return options;
  try {
    const Session session;
    Handle<PetscOptions, PetscOptionsDestroy> all;
    check(PetscOptionsCreate(all.out()));
    if (yaml != nullptr) check(PetscOptionsInsertStringYAML(all.get(), yaml));
    check(PetscOptionsInsertString(all.get(), options.c_str()));
    char* text = nullptr;
    check(PetscOptionsGetAll(all.get(), &text));
    const std::string expanded = text;
    check(PetscFree(text));
    return expanded.substr(0, expanded.find_last_not_of(' ') + 1);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
}

std::string effective_options(const std::string& options) {
  constexpr std::array printing{"_view", "_monitor", "_converged_reason",
                                "-log_", "-info",    "-options_left"};
  std::vector<std::string> each;
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    const bool is_name =
        word.starts_with('-') && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
    if (is_name || each.empty()) each.emplace_back();
    each.back() += (is_name ? "" : " ") + word;
  }
  std::ranges::sort(each);
  std::string kept;
  for (const std::string& option : each) {
    const auto prints = [&](const char* part) { return option.find(part) < option.find(' '); };
    if (std::ranges::none_of(printing, prints)) kept += (kept.empty() ? "" : " ") + option;
  }
  return kept;
}

std::string petsc_version() {
  return formatted("{}.{}.{}", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR);
}

SharedVector::SharedVector(std::size_t size) : values_(size) {
  check(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, narrow<PetscInt>(size), values_.data(),
                              vec_.out()));
}

Vec SharedVector::vec() {
  double* values = nullptr;
  check(VecGetArray(vec_.get(), &values));
  check(VecRestoreArray(vec_.get(), &values));
  return vec_.get();
}

void Shell::install(PC pc, const char* name) {
  const auto shell_apply = [](PC shell, Vec right, Vec solution) noexcept -> PetscErrorCode {
    try {
      Shell* self = nullptr;
      check(PCShellGetContext(shell, static_cast<void*>(&self)));
      self->apply(right, solution);
      return PETSC_SUCCESS;
    } catch (const std::exception&) {
      return PETSC_ERR_LIB;  // PETSc still holds the message.
    }
  };
  check(PCSetType(pc, PCSHELL));
  check(PCShellSetName(pc, name));
  check(PCShellSetContext(pc, this));
  check(PCShellSetApply(pc, shell_apply));
}

PcHandle preconditioner_of(Mat matrix) {
  PcHandle pc;
  check(PCCreate(PETSC_COMM_SELF, pc.out()));
  check(PCSetOperators(pc.get(), matrix, matrix));
  return pc;
}

void use_cholesky(PC pc, bool supernodal) {
  check(PCSetType(pc, PCCHOLESKY));
  check(PCFactorSetZeroPivot(pc, 0));  // Absolute, so it would mistake a small D for singular.
  if (supernodal && PetscDefined(HAVE_SUITESPARSE)) {
    check(PCFactorSetMatSolverType(pc, MATSOLVERCHOLMOD));
    return;
  }
  Mat matrix = nullptr;
  PetscInt size = 0;
  check(PCGetOperators(pc, nullptr, &matrix));
  check(MatGetSize(matrix, &size, nullptr));
  const bool minimum_degree = size < 5000 && PetscDefined(HAVE_SUITESPARSE);
  check(PCFactorSetMatOrderingType(pc, minimum_degree ? MATORDERINGAMD : MATORDERINGND));
}

}  // namespace ensgen::fem
