// The parsers, under libFuzzer. ENSGEN_FUZZ names one; `tools/sanitize fuzz` runs them all.
// Bad input may be refused with the error that the parser promises, and nothing else may happen.

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <utility>

#include "case/case.hpp"
#include "core/format.hpp"
#include "external/dakota.hpp"
#include "mesh/gmsh.hpp"
#include "store/csv_reader.hpp"
#include "store/grid_reader.hpp"
#include "store/journal.hpp"

namespace ensgen {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void table(std::string_view text) {
  const store::TextTable read(text, "table", std::vector<std::string>{"D1", "D2"});
  require(read.numbers().rows() == read.lines().size() &&
          read.texts(0).size() == read.lines().size());
}

void grid(std::string_view text) { require(!store::read_grid(text, "grid").values().empty()); }

void results_file(std::string_view text) {
  require(external::read_results(text, std::vector<std::string>{"p", "q"}).size() == 2);
}

void mesh_file(std::string_view bytes) {
  const mesh::ImportedMesh read = mesh::read_gmsh(bytes);
  require(std::cmp_less(std::ranges::max(read.mesh.cells.values()), read.mesh.coordinates.rows()));
  require_glued(read.mesh, read.contacts, {});
}

/// With data at hand, a case reads no file and asks no server.
void case_file(std::string_view text) {
  const Record no_files;
  try {
    const cases::Case spec = cases::read_case(text, "case", {}, &no_files);
    require(spec.with({}).identity() == spec.identity());
  } catch (const std::runtime_error& error) {
    if (!std::string_view(error.what()).starts_with("a record lacks")) throw;
  }
}

/// The bytes as a record, and as a journal, which must then take a new entry.
void journal(std::string_view bytes) {
  try {
    require(encode(decode(encode(decode(bytes)))) == encode(decode(bytes)));
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): most bytes are no record
  }
  const std::string path = formatted("fuzzed-{}.journal", getpid());
  store::File(path, O_WRONLY | O_CREAT | O_TRUNC).write(0, bytes);
  const Record entry{{"value", 1.5}};
  store::Journal(path).append("new", encode(entry));
  require(store::Journal(path).read("new") == entry);
}

}  // namespace
}  // namespace ensgen

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace ensgen;
  static const std::map<std::string, void (*)(std::string_view)> parsers{
      {"table", table},    {"grid", grid},      {"results", results_file},
      {"mesh", mesh_file}, {"case", case_file}, {"journal", journal}};
  static const char* const name = std::getenv("ENSGEN_FUZZ");
  try {
    parsers.at(name != nullptr ? name : "table")({bytes, size});
  } catch (const InputError&) {
    return 0;
  } catch (const SolveFailure&) {
    return 0;
  }
  return 0;
}
