#include "mesh/gmsh_file.hpp"

#include <cmath>
#include <cstdlib>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/format.hpp"
#include "mesh/gmsh_cursor.hpp"

namespace ensgen::mesh {
namespace {

using Key = GmshFile::Key;

struct ElementType {
  Shape shape;
  std::size_t nodes;
};

/// By Gmsh's number. Each list holds the orders from 1 up: with all their nodes, and then from 2 up
/// with nodes on the edges only.
std::map<int, ElementType> element_types() {
  std::map<int, ElementType> types{{15, {Shape::point, 1}}};
  const auto add = [&](Shape shape, std::size_t edges, const auto& nodes,
                       const std::vector<int>& complete, const std::vector<int>& serendipity) {
    for (std::size_t n = 2; const int type : complete) types[type] = {shape, nodes(n++)};
    for (std::size_t n = 1; const int type : serendipity)
      types[type] = {shape, corners_of(shape) + edges * n++};
  };
  using enum Shape;
  using N = std::size_t;  // the nodes on an edge
  add(line, 1, [](N n) { return n; }, {1, 8, 26, 27, 28, 62, 63, 64, 65, 66}, {});
  add(triangle, 3, [](N n) { return n * (n + 1) / 2; }, {2, 9, 21, 23, 25, 42, 43, 44, 45, 46},
      {9, 20, 22, 24, 52, 53, 54, 55, 56});
  add(quadrilateral, 4, [](N n) { return n * n; }, {3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
      {16, 39, 40, 41, 57, 58, 59, 60, 61});
  add(tetrahedron, 6, [](N n) { return n * (n + 1) * (n + 2) / 6; },
      {4, 11, 29, 30, 31, 71, 72, 73, 74, 75}, {11, 137, 32, 33, 79, 80, 81, 82, 83});
  add(hexahedron, 12, [](N n) { return n * n * n; }, {5, 12, 92, 93, 94, 95, 96, 97, 98},
      {17, 99, 100, 101, 102, 103, 104, 105});
  add(prism, 9, [](N n) { return n * n * (n + 1) / 2; }, {6, 13, 90, 91, 106, 107, 108, 109, 110},
      {18, 111, 112, 113, 114, 115, 116, 117});
  add(pyramid, 8, [](N n) { return n * (n + 1) * (2 * n + 1) / 6; },
      {7, 14, 118, 119, 120, 121, 122, 123, 124}, {19, 125, 126, 127, 128, 129, 130, 131});
  return types;
}

class Parser {
 public:
  explicit Parser(std::string_view bytes) : in_(bytes) {}

  GmshFile read() && {
    std::string_view section = in_.open_section();
    for (; section == "Comments"; section = in_.open_section()) in_.skip_section();
    if (section != "MeshFormat") {
      throw InputError(
          "it does not start with $MeshFormat, as Gmsh's versions 2.2 and 4.1 do. meshio writes "
          "those with file_format=\"gmsh22\" or \"gmsh\"");
    }
    for (; !section.empty(); section = in_.open_section()) {
      read_section(section) ? in_.close_section() : in_.skip_section();
    }
    if (partitions_.size() < partition_count_) {
      throw input_error(
          "it holds only {} of the mesh's {} partitions; save it with Mesh.PartitionSplitMeshFiles "
          "= 0",
          partitions_.size(), partition_count_);
    }
    if (partition_count_ > 0) file_.unmeshed.clear();  // Their partitions hold the elements.
    return std::move(file_);
  }

 private:
  bool read_section(std::string_view name) {
    if (name == "MeshFormat") {
      read_format();
    } else if (name == "PhysicalNames") {
      read_names();
    } else if (name == "Entities" || name == "PartitionedEntities") {
      read_entities(name != "Entities");
    } else if (name == "Nodes" || name == "ParametricNodes") {
      in_blocks_ ? read_node_blocks() : read_node_list(name != "Nodes");
    } else if (name == "Elements") {
      in_blocks_ ? read_element_blocks() : read_element_list();
    } else if (name == "Periodic") {
      read_periodic();
    } else {
      return false;
    }
    return true;
  }

  void read_format() {
    const auto version = in_.text<double>();
    in_blocks_ = version == 4.1;
    if (!in_blocks_ && std::floor(version) != 2) {
      throw input_error(
          "it has version {} of Gmsh's format; save it as 4.1 or 2.2, as in "
          "`gmsh OLD.msh -save -format msh41 -o NEW.msh`",
          version);
    }
    const bool binary = in_.text<int>() != 0;
    const auto size = in_.text<std::size_t>();
    in_.rest_of_line();
    if (!binary) return;
    in_.set_binary(in_blocks_ ? size : 4);
    if ((size != 4 && size != 8) || in_.integer() != 1) {
      in_.refuse("its binary numbers are those of another kind of machine; save it as ASCII");
    }
  }

  void read_names() {
    for (auto left = in_.text<std::size_t>(); left > 0; --left) {
      const int dimension = in_.text<int>();
      const int tag = physical(in_.text<int>());
      std::string_view name = in_.rest_of_line();
      name.remove_prefix(std::min(name.find_first_not_of(" \t"), name.size()));
      if (name.starts_with('"')) name = name.substr(1, name.rfind('"') - 1);
      if (!name.empty()) file_.names[{dimension, tag}] = name;
    }
  }

  static int physical(int tag) { return std::abs(std::max(tag, -INT32_MAX)); }

  std::set<int> read_tags() {
    std::set<int> tags;
    for (std::size_t left = in_.count(); left > 0; --left) tags.insert(physical(in_.integer()));
    return tags;
  }

  void skip_reals(std::size_t count) {
    while (count-- > 0) in_.real();
  }

  void read_entities(bool partitioned) {
    if (partitioned) {
      partition_count_ = in_.count();
      for (std::size_t ghosts = 2 * in_.count(); ghosts > 0; --ghosts) in_.integer();
    }
    const std::array counts{in_.count(), in_.count(), in_.count(), in_.count()};
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (std::size_t left = counts.at(dimension); left > 0; --left)
        read_entity(dimension, partitioned);
    }
  }

  void read_entity(int dimension, bool partitioned) {
    const Key key{dimension, in_.integer()};
    // A border between partitions carries the tags of the entity that it cuts.
    const bool is_border = partitioned && in_.integer() != dimension;
    if (partitioned) {
      in_.integer();
      const std::set<int> partitions = read_tags();
      if (!is_border) partitions_.insert(partitions.begin(), partitions.end());
    }
    skip_reals(dimension == 0 ? 3 : 6);
    const std::set<int> tags = read_tags();
    if (!is_border) file_.groups[groups_of(key)] = tags;
    if (dimension > 0) read_tags();
    file_.unmeshed.insert(key);
  }

  int groups_of(const Key& key) {
    const auto [entry, is_new] = groups_.try_emplace(key, narrow<int>(file_.groups.size()));
    if (is_new) file_.groups.emplace_back();
    return entry->second;
  }

  void add_node(std::size_t number) {
    if (!nodes_.emplace(number, narrow<int>(nodes_.size())).second) {
      in_.refuse(formatted("two nodes have the number {}", number));
    }
  }

  void read_point() {
    file_.points.resize_rows(file_.points.rows() + 1);
    for (double& x : file_.points.row(file_.points.rows() - 1)) {
      x = in_.real();
      if (std::isnan(x) || std::abs(x) > 1e100) in_.refuse("a coordinate is not a finite number");
    }
  }

  /// Its blocks follow; the totals and the range of numbers are not needed.
  std::size_t read_block_count() {
    return std::array{in_.count(), in_.count(), in_.count(), in_.count()}.front();
  }

  /// The count of version 2.2, on a line of its own.
  std::size_t read_list_count() {
    const auto count = in_.text<std::size_t>();
    in_.rest_of_line();
    return count;
  }

  void read_node_blocks() {
    for (std::size_t blocks = read_block_count(); blocks > 0; --blocks) {
      const auto [dimension, entity, parametric] =
          std::array{in_.integer(), in_.integer(), in_.integer()};
      const std::size_t count = in_.count();
      for (std::size_t i = 0; i < count; ++i) add_node(in_.count());
      for (std::size_t i = 0; i < count; ++i) {
        read_point();
        skip_reals(parametric != 0 ? dimension : 0);
        in_.end_row();
      }
    }
  }

  void read_node_list(bool parametric) {
    for (std::size_t left = read_list_count(); left > 0; --left) {
      add_node(in_.count());
      read_point();
      if (parametric) skip_reals(std::array{in_.integer(), in_.integer()}.front() % 3);
      in_.end_row();
    }
  }

  ElementType read_type() {
    static const std::map<int, ElementType> types = element_types();
    const int number = in_.integer();
    if (!types.contains(number)) {
      in_.refuse(
          formatted("the element type {} is none of Gmsh's points, lines, triangles, "
                    "quadrilaterals, tetrahedra, hexahedra, prisms and pyramids",
                    number));
    }
    return types.at(number);
  }

  void read_element(ElementType type, int groups, std::size_t number) {
    Element& element = file_.elements.emplace_back(type.shape, groups, number);
    for (std::size_t k = 0; k < type.nodes; ++k) {
      const std::size_t node = in_.count();
      const auto found = nodes_.find(node);
      if (found == nodes_.end()) {
        in_.refuse(formatted("element {} has the node {}, which is not in $Nodes", number, node));
      }
      if (k < corners_of(type.shape)) element.nodes[k] = found->second;
    }
    in_.end_row();
  }

  void read_element_blocks() {
    for (std::size_t blocks = read_block_count(); blocks > 0; --blocks) {
      const Key entity{in_.integer(), in_.integer()};
      const int groups = groups_of(entity);
      const ElementType type = read_type();
      for (std::size_t left = in_.count(); left > 0; --left)
        read_element(type, groups, in_.count());
      file_.unmeshed.erase(entity);
    }
  }

  /// Only the first of an element's tags is a physical one.
  int read_listed_groups(std::size_t tags) {
    const int tag = tags > 0 ? physical(in_.integer()) : 0;
    for (std::size_t k = 1; k < tags; ++k) in_.integer();
    const int groups = groups_of({-1, tag});
    if (tag != 0) file_.groups[groups].insert(tag);
    return groups;
  }

  void read_element_list() {
    for (std::size_t left = read_list_count(); left > 0;) {
      if (!in_.is_binary()) {
        const std::size_t number = in_.count();
        const ElementType type = read_type();
        read_element(type, read_listed_groups(in_.count()), number);
        --left;
        continue;
      }
      const ElementType type = read_type();
      const auto [count, tags] = std::array{in_.count(), in_.count()};
      if (count > left) in_.refuse("it has more entries than its count says");
      for (std::size_t i = 0; i < count; ++i, --left) {
        const std::size_t number = in_.count();
        read_element(type, read_listed_groups(tags), number);
      }
    }
  }

  std::optional<AffineMap> read_map() {
    if (in_blocks_ ? in_.count() == 0 : !in_.take_word("Affine")) return std::nullopt;
    AffineMap map{};
    for (double& entry : map) entry = in_blocks_ ? in_.real() : in_.text<double>();
    return map;
  }

  /// Version 2.2 has it as text, even in a binary file.
  void read_periodic() {
    const auto count = [&] { return in_blocks_ ? in_.count() : in_.text<std::size_t>(); };
    const auto integer = [&] { return in_blocks_ ? in_.integer() : in_.text<int>(); };
    for (std::size_t links = count(); links > 0; --links) {
      PeriodicLink& link =
          file_.links.emplace_back(std::array{integer(), integer(), integer()}.front());
      link.map = read_map();
      for (std::size_t pairs = count(); pairs > 0; --pairs) {
        const auto one = nodes_.find(count());
        const auto other = nodes_.find(count());
        if (one != nodes_.end() && other != nodes_.end())
          link.pairs.emplace_back(one->second, other->second);
      }
    }
  }

  GmshCursor in_;
  GmshFile file_;
  bool in_blocks_ = false;  // as version 4.1 is
  boost::unordered_flat_map<std::size_t, int> nodes_;
  std::map<Key, int> groups_;
  std::size_t partition_count_ = 0;
  std::set<int> partitions_;
};

}  // namespace

GmshFile parse_gmsh(std::string_view bytes) { return Parser(bytes).read(); }

}  // namespace ensgen::mesh
