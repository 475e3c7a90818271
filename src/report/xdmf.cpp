#include <format>
#include <ranges>

#include "report/sections.hpp"
#include "report/wording.hpp"
#include "store/files.hpp"

namespace ensgen::report {
namespace {

std::string stored(const std::string& dataset, const std::string& dimensions,
                   std::string_view type = R"(NumberType="Float" Precision="8")") {
  return std::format(R"(<DataItem Format="HDF" {} Dimensions="{}">results.h5:/{}</DataItem>)", type,
                     dimensions, escaped(dataset));
}

std::string topology(const Mesh& mesh) {
  if (const std::size_t cells = mesh.cells.rows(); cells > 0) {
    return std::format(R"(<Topology TopologyType="{}" NumberOfElements="{}">{}</Topology>)",
                       mesh.dimension() == 2 ? "Triangle" : "Tetrahedron", cells,
                       stored("cells", std::format("{} {}", cells, mesh.cells.columns()),
                              R"(NumberType="Int" Precision="4")"));
  }
  if (mesh.grid.empty()) {
    return std::format(
        R"(<Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1"/>)",
        mesh.nodes());
  }
  std::string shape;
  for (const std::size_t count : mesh.grid | std::views::reverse)
    shape += std::format(" {}", count);
  return std::format(R"(<Topology TopologyType="{}DSMesh" Dimensions="{}"/>)", mesh.dimension(),
                     shape.substr(1));
}

std::string geometry(const Mesh& mesh) {
  const std::string shape =
      std::format("{} {}", mesh.nodes(), std::max<std::size_t>(mesh.dimension(), 2));
  std::string points = stored("coordinates", shape);
  if (mesh.dimension() == 1) {  // XDMF has no geometry of one dimension.
    points = std::format(
        R"(<DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="{}">)", shape);
    for (const double x : mesh.coordinates.values()) points += std::format("\n{} 0", x);
    points += "</DataItem>";
  }
  return std::format(R"(<Geometry GeometryType="{}">{}</Geometry>)",
                     mesh.dimension() == 3 ? "XYZ" : "XY", points);
}

std::string attribute(const std::string& name, const std::string& item) {
  return std::format(
      "      <Attribute Name=\"{}\" AttributeType=\"Scalar\" Center=\"Node\">{}</Attribute>\n",
      escaped(name), item);
}

std::string row_of(const std::string& dataset, std::size_t row, std::size_t rows,
                   std::size_t nodes) {
  return std::format(
      R"(<DataItem ItemType="HyperSlab" Dimensions="1 {0}">)"
      R"(<DataItem Format="XML" NumberType="Int" Dimensions="3 2">{1} 0 1 1 1 {0}</DataItem>{2}</DataItem>)",
      nodes, row, stored(dataset, std::format("{} {}", rows, nodes)));
}

std::string attributes(const Run& run) {
  const std::size_t nodes = run.mesh().nodes();
  std::string all;
  const auto add = [&](const std::string& name, const std::string& dataset) {
    if (run.file().has(dataset)) all += attribute(name, stored(dataset, std::to_string(nodes)));
  };
  for (const std::string& name : run.file().members("statistics")) add(name, "statistics/" + name);
  add("mean", "reference/mean");
  add("std", "reference/std");
  add("sobol_held_out_error", "sobol/fields/held_out_error");
  const std::vector<std::string> parameters = run.texts("parameter_names");
  for (const std::string order : {"first", "total"}) {
    const std::string dataset = "sobol/fields/" + order;
    if (!run.file().has(dataset)) continue;
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      all += attribute(std::format("sobol_{}_{}", order, parameters[k]),
                       row_of(dataset, k, parameters.size(), nodes));
    }
  }
  return all;
}

}  // namespace

void write_xdmf(const Run& run) {
  const std::string fields = attributes(run);
  if (run.mesh().dimension() == 0 || fields.empty()) return;
  store::publish_text(run.folder() / "fields.xdmf", [&](std::ostream& out) {
    out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"3.0\">\n  <Domain>\n"
        << "    <Grid Name=\"fields\" GridType=\"Uniform\">\n      " << topology(run.mesh())
        << "\n      " << geometry(run.mesh()) << '\n'
        << fields << "    </Grid>\n  </Domain>\n</Xdmf>\n";
  });
}

}  // namespace ensgen::report
