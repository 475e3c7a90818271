#include "support/files.hpp"

#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "store/csv_reader.hpp"
#include "store/files.hpp"

namespace ensgen::testing {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "ensgen-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& content) const {
  std::ofstream(path_ / name, std::ios::binary) << content;
  return *this / name;
}

std::string source_file(const std::string& relative) { return ENSGEN_SOURCE "/" + relative; }

Matrix<double> read_csv(const std::string& path, const std::vector<std::string>& names) {
  return store::TextTable(store::read_text(path), path, names).numbers();
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "not refused";
}

}  // namespace ensgen::testing
