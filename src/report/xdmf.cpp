#include <format>
#include <ranges>

#include "report/sections.hpp"
#include "report/wording.hpp"
#include "store/files.hpp"

namespace ensgen::report {
namespace {

constexpr std::string_view reals = R"(NumberType="Float" Precision="8")";
constexpr std::string_view integers = R"(NumberType="Int" Precision="4")";

std::string stored(const std::string& dataset, const std::string& dimensions,
                   std::string_view type = reals) {
  return std::format(R"(<DataItem Format="HDF" {} Dimensions="{}">results.h5:/{}</DataItem>)", type,
                     dimensions, escaped(dataset));
}

std::string written(const std::string& values, const std::string& dimensions,
                    std::string_view type) {
  return std::format(R"(<DataItem Format="XML" {} Dimensions="{}">{}</DataItem>)", type, dimensions,
                     values);
}

/// Of a field, with the slowest axis first.
std::string shape_of(const Mesh& mesh) {
  std::string shape;
  for (const std::size_t count : mesh.grid | std::views::reverse)
    shape += std::format(" {}", count);
  return shape.empty() ? std::to_string(mesh.nodes()) : shape.substr(1);
}

std::string topology(const Mesh& mesh) {
  if (const std::size_t cells = mesh.cells.rows(); cells > 0) {
    return std::format(
        R"(<Topology TopologyType="{}" NumberOfElements="{}">{}</Topology>)",
        mesh.dimension() == 2 ? "Triangle" : "Tetrahedron", cells,
        stored("cells", std::format("{} {}", cells, mesh.cells.columns()), integers));
  }
  if (mesh.grid.empty()) {
    std::string nodes;
    for (std::size_t node = 0; node < mesh.nodes(); ++node) nodes += std::format("\n{}", node);
    return std::format(
        R"(<Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1">{}</Topology>)",
        mesh.nodes(), written(nodes, shape_of(mesh), integers));
  }
  return std::format(R"(<Topology TopologyType="{}DSMesh" Dimensions="{}"/>)", mesh.dimension(),
                     shape_of(mesh));
}

std::string geometry(const Mesh& mesh) {
  const std::string shape =
      std::format("{} {}", mesh.nodes(), std::max<std::size_t>(mesh.dimension(), 2));
  std::string points = stored("coordinates", shape);
  if (mesh.dimension() == 1) {  // XDMF has no geometry of one dimension.
    std::string pairs;
    for (const double x : mesh.coordinates.values()) pairs += std::format("\n{} 0", x);
    points = written(pairs, shape, reals);
  }
  return std::format(R"(<Geometry GeometryType="{}">{}</Geometry>)",
                     mesh.dimension() == 3 ? "XYZ" : "XY", points);
}

std::string attribute(const std::string& name, const std::string& item) {
  return std::format(
      "      <Attribute Name=\"{}\" AttributeType=\"Scalar\" Center=\"Node\">{}</Attribute>\n",
      escaped(name), item);
}

/// For stored results whose rows are no datasets. ParaView's Xdmf3 readers skip such an item.
std::string row_of(const std::string& dataset, std::size_t row, std::size_t rows,
                   const Mesh& mesh) {
  return std::format(R"(<DataItem ItemType="HyperSlab" Dimensions="{}">{}{}</DataItem>)",
                     shape_of(mesh),
                     written(std::format("{} 0 1 1 1 {}", row, mesh.nodes()), "3 2", integers),
                     stored(dataset, std::format("{} {}", rows, mesh.nodes())));
}

std::string attributes(const Run& run) {
  std::string all;
  const auto add = [&](const std::string& name, const std::string& dataset) {
    if (run.file().has(dataset)) all += attribute(name, stored(dataset, shape_of(run.mesh())));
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
      const std::string row = std::format("sobol/rows/{}/{}", order, k);
      all += attribute(std::format("sobol_{}_{}", order, parameters[k]),
                       run.file().has(row) ? stored(row, shape_of(run.mesh()))
                                           : row_of(dataset, k, parameters.size(), run.mesh()));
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
