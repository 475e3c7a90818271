#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "end_to_end/program.hpp"
#include "store/files.hpp"

namespace ensgen::testing {

/// A scratch folder with a `case.toml`, whose results go to `run`.
class Workspace : public ::testing::Test {
 protected:
  /// The parameters a, b and c are uniform on [0, 1].
  void write_case(std::string problem) const {
    for (const char name : {'a', 'b', 'c'}) {
      problem += formatted(
          "\n[[parameter]]\nname = '{}'\ndistribution = {{kind='uniform', min=0, max=1}}", name);
    }
    scratch.write("case.toml", "estimate.solves = 16\n[problem]\n" + problem);
  }

  Words command(const std::string& name, const Words& settings = {}) const {
    return with({name, scratch / "case.toml", "--out", scratch / "run"}, settings);
  }

  /// Into an empty folder.
  Outcome estimate_afresh(const Words& settings = {}) const {
    std::filesystem::remove_all(scratch / "run");
    return run(command("estimate", settings));
  }

  /// Into `u.csv`.
  Words solve_command(const std::string& parameters, const Words& settings = {}) const {
    return with({"solve", scratch / "case.toml", "--out", scratch / "u.csv", "--parameters",
                 scratch.write("p.csv", parameters)},
                settings);
  }

  std::string text(const std::string& file) const { return store::read_text(scratch / file); }
  nlohmann::json summary() const { return nlohmann::json::parse(text("run/summary.json")); }

  double mean_of(const std::string& quantity) const {
    return summary()["quantities"][quantity]["mean"]["value"];
  }

  /// The lines that a driver has added to the file `calls`.
  std::size_t calls() const { return occurrences(text("calls"), "\n"); }

  Scratch scratch;
};

}  // namespace ensgen::testing
