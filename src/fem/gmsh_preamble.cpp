#include "fem/gmsh_preamble.hpp"

#include <iomanip>

#include "core/error.hpp"

namespace ensgen::fem {

Preamble read_preamble(std::istream& file) {
  Preamble preamble;
  std::string word;
  if (!(file >> word >> preamble.version) || word != "$MeshFormat") {
    throw InputError("it does not start with $MeshFormat, as Gmsh's versions 2.2 and 4.1 do");
  }
  while (file >> word && word != "$PhysicalNames" && word != "$Nodes" && word != "$Entities") {
  }
  std::size_t count = 0;
  if (word == "$PhysicalNames") file >> count;
  for (std::pair<int, int> key; count-- > 0 && file >> key.first >> key.second;) {
    file >> std::quoted(word, '"', '\0');
    if (!word.empty()) preamble.names[key] = word;
  }
  return preamble;
}

}  // namespace ensgen::fem
