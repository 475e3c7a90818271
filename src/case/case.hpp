#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "case/problem_case.hpp"
#include "execution/setup.hpp"
#include "study/options.hpp"
#include "tuning/options.hpp"

namespace ensgen::cases {

enum class Device : std::uint8_t { automatic, cpu, cuda };

/// A case file, checked in full.
struct Case {
  Seed seed{0};
  Device device = Device::automatic;
  ProblemCase problem;
  Generators generators;
  estimate::Options estimate;
  study::Options study;
  tuning::Options tune;

  /// TOML with a line for every key, defaults included. Reading it with `data` gives this case
  /// again.
  std::string resolved;
  /// See CaseFiles.
  Record data;
  std::vector<std::filesystem::path> input_files;
  std::vector<std::string> notes;

  /// Makes the model; see ProblemCase::make.
  execution::Setup setup(std::size_t planned_solves) const;

  /// This case with some keys changed, and without the snapshots' outputs.
  Case with(const std::vector<std::string>& overrides) const;

  /// The lines of `resolved` that start with the prefix.
  std::string lines(std::string_view prefix) const;
  /// Stands for those lines in the journal's keys.
  std::uint64_t hash(std::string_view prefix) const { return Seed(0).child(lines(prefix)).bits(); }
  std::uint64_t digest_of_data() const { return data.empty() ? 0 : digest_of(encode(data)); }

  /// The problem, its inputs and the seed, as a case.
  std::string definition() const;
  /// Those of its lines that decide a solve's result. So do `data` and a solver's own files.
  std::string identity() const;
};

/// Throws InputError, naming the file, the line and the key. With `data`, it reads no file.
Case read_case(std::string_view text, const std::string& file,
               const std::vector<std::string>& overrides = {}, const Record* data = nullptr);

Case read_case_file(const std::filesystem::path& path, const std::vector<std::string>& overrides);

}  // namespace ensgen::cases
