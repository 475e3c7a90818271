#include "case/registries.hpp"

#include <ranges>

#include "training/networks.hpp"

#define GENERATOR(name, space, reader)              \
  namespace ensgen::space {                         \
  GeneratorSpec reader(Settings&, const Accuracy&); \
  }
#define NETWORK(name, kind)
#include "case/generators.def"
#undef GENERATOR
#undef NETWORK

namespace ensgen::cases {

ProblemCase read_problem(Settings& root, CaseFiles& files) {
  const std::map<std::string, ProblemCase (*)(Settings&, CaseFiles&)> readers{
#define PROBLEM(kind, reader) {kind, reader},
#include "case/problems.def"
  };
  const auto kinds = mapped(std::views::keys(readers));
  return readers.at(root.table("problem").choice("kind", "diffusion", kinds))(root, files);
}

Generators read_generators(Settings& tables, const Accuracy& accuracy) {
  return {
#define GENERATOR(name, space, reader) {name, space::reader(tables.table(name), accuracy)},
#define NETWORK(name, kind) {name, training::read_network(neural::Kind::kind, tables.table(name))},
#include "case/generators.def"
  };
}

}  // namespace ensgen::cases
