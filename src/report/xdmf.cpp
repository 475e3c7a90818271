#include <ranges>

#include "core/format.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"
#include "results/layout.hpp"
#include "store/files.hpp"
#include "store/hdf5_writer.hpp"

namespace ensgen::report {
namespace {

constexpr std::string_view reals = R"(NumberType="Float" Precision="8")";
constexpr std::string_view integers = R"(NumberType="Int" Precision="4")";

std::string stored(const std::string& dataset, const std::string& dimensions,
                   std::string_view type = reals, const char* file = results::file::results) {
  return formatted(R"(<DataItem Format="HDF" {} Dimensions="{}">{}:/{}</DataItem>)", type,
                   dimensions, file, escaped(dataset));
}

std::string written(const std::string& values, const std::string& dimensions,
                    std::string_view type) {
  return formatted(R"(<DataItem Format="XML" {} Dimensions="{}">{}</DataItem>)", type, dimensions,
                   values);
}

/// Of a field, with the slowest axis first.
std::string shape_of(const Mesh& mesh) {
  std::string shape;
  for (const std::size_t count : mesh.grid | std::views::reverse) shape += formatted(" {}", count);
  return shape.empty() ? std::to_string(mesh.nodes()) : shape.substr(1);
}

std::string topology(const Mesh& mesh) {
  if (const std::size_t cells = mesh.cells.rows(); cells > 0) {
    return formatted(R"(<Topology TopologyType="{}" NumberOfElements="{}">{}</Topology>)",
                     mesh.dimension() == 2 ? "Triangle" : "Tetrahedron", cells,
                     stored("cells", formatted("{} {}", cells, mesh.cells.columns()), integers));
  }
  if (mesh.grid.empty()) {
    std::string nodes;
    for (std::size_t node = 0; node < mesh.nodes(); ++node) nodes += formatted("\n{}", node);
    return formatted(
        R"(<Topology TopologyType="Polyvertex" NumberOfElements="{}" NodesPerElement="1">{}</Topology>)",
        mesh.nodes(), written(nodes, shape_of(mesh), integers));
  }
  return formatted(R"(<Topology TopologyType="{}DSMesh" Dimensions="{}"/>)", mesh.dimension(),
                   shape_of(mesh));
}

std::string geometry(const Mesh& mesh) {
  const std::string shape =
      formatted("{} {}", mesh.nodes(), std::max<std::size_t>(mesh.dimension(), 2));
  std::string points = stored("coordinates", shape);
  if (mesh.dimension() == 1) {  // XDMF has no geometry of one dimension.
    std::string pairs;
    for (const double x : mesh.coordinates.values()) pairs += formatted("\n{} 0", x);
    points = written(pairs, shape, reals);
  }
  return formatted(R"(<Geometry GeometryType="{}">{}</Geometry>)",
                   mesh.dimension() == 3 ? "XYZ" : "XY", points);
}

std::string attribute(const std::string& name, const std::string& item) {
  return formatted(
      "      <Attribute Name=\"{}\" AttributeType=\"Scalar\" Center=\"Node\">{}</Attribute>\n",
      escaped(name), item);
}

/// ParaView's Xdmf3 readers cannot take one row of a dataset, so each row gets a virtual one.
std::string sobol_attributes(const Run& run) {
  if (!run.file().has("sobol/fields")) return {};
  const std::vector<std::string> parameters = run.texts("parameter_names");
  std::string all;
  store::write_hdf5(run.folder() / results::file::field_links, [&](store::Hdf5Writer& links) {
    for (const std::string order : {"first", "total"}) {
      const std::string matrix = "sobol/fields/" + order;
      links.link_rows(results::file::results, matrix, parameters.size(), run.mesh().nodes());
      for (std::size_t k = 0; k < parameters.size(); ++k) {
        all += attribute(formatted("sobol_{}_{}", order, parameters[k]),
                         stored(formatted("{}/{}", matrix, k), shape_of(run.mesh()), reals,
                                results::file::field_links));
      }
    }
  });
  return all;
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
  return all + sobol_attributes(run);
}

}  // namespace

void write_xdmf(const Run& run) {
  const std::string fields = attributes(run);
  if (run.mesh().dimension() == 0 || fields.empty()) return;
  store::publish_text(run.folder() / results::file::fields, [&](std::ostream& out) {
    out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"3.0\">\n  <Domain>\n"
        << "    <Grid Name=\"fields\" GridType=\"Uniform\">\n      " << topology(run.mesh())
        << "\n      " << geometry(run.mesh()) << '\n'
        << fields << "    </Grid>\n  </Domain>\n</Xdmf>\n";
  });
}

}  // namespace ensgen::report
