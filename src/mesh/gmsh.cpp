#include "mesh/gmsh.hpp"

#include <algorithm>
#include <ranges>

#include "core/format.hpp"
#include "core/text.hpp"
#include "mesh/periodicity.hpp"
#include "mesh/splitting.hpp"
#include "mesh/topology.hpp"

namespace ensgen::mesh {
namespace {

constexpr std::array entity_words{"point", "line", "surface", "volume"};

/// The simplices of one physical group.
using Tagged = std::map<GmshFile::Key, std::vector<Corners>, std::greater<>>;

class Importer {
 public:
  explicit Importer(GmshFile file) : file_(std::move(file)) {
    if (!std::ranges::is_sorted(file_.elements, {}, &Element::shape))
      std::ranges::stable_sort(file_.elements, {}, &Element::shape);
    dimension_ = file_.elements.empty() ? 0 : dimension_of(file_.elements.front().shape);
    if (dimension_ < 2) {
      throw InputError(
          "it has no cells of two or three dimensions; put the surfaces or volumes in a physical "
          "group, since Gmsh saves nothing else");
    }
  }

  ImportedMesh import() && {
    number_nodes();
    const std::vector<std::size_t> elements = add_cells();
    const Adjacency adjacency(mesh_);
    Validity validity = validate(mesh_, adjacency, elements);
    if (!file_.links.empty())
      pair_periodic_facets(mesh_, adjacency.exterior, classes_, incomplete_maps());
    add_boundaries();
    add_exterior(adjacency.exterior);
    std::vector<std::string> notes = notes_on(validity);
    return {std::move(mesh_), std::move(validity.contacts), std::move(loose_), std::move(notes)};
  }

 private:
  bool is_cell(const Element& element) const { return dimension_of(element.shape) == dimension_; }

  /// The corners of cells keep their order. Other nodes get -1.
  void number_nodes() {
    numbers_.assign(file_.points.rows(), -1);
    for (const Element& element : file_.elements) {
      if (!is_cell(element)) break;
      for (const int node : element.corners()) numbers_[node] = 0;
    }
    for (int next = 0; int& number : numbers_) number = number < 0 ? -1 : next++;
    mesh_.coordinates = rows_where(file_.points, [&](std::size_t i) { return numbers_[i] >= 0; });
    if (dimension_ == 2) drop_z();

    // A chain of images may pass through a node that no cell uses.
    std::vector<std::pair<int, int>> images;
    for (const PeriodicLink& link : file_.links) extend(images, link.pairs);
    const std::vector<int> classes = classes_of(numbers_.size(), images);
    for (std::size_t i = 0; i < classes.size(); ++i) {
      if (numbers_[i] >= 0) classes_.push_back(classes[i]);
    }
  }

  void drop_z() {
    Matrix<double>& points = mesh_.coordinates;
    const Box box = bounding_box(points);
    if (box.high[2] - box.low[2] > 1e-9 * box.extent()) {
      throw InputError(
          "its cells are surfaces that do not lie in one plane of constant z; if it is a solid, "
          "put "
          "its volumes in a physical group, since Gmsh saves nothing else");
    }
    points = beside(Matrix<double>(points.rows(), 1, points.column(0)),
                    Matrix<double>(points.rows(), 1, points.column(1)));
  }

  /// Appends its simplices, unless it has a node that no cell uses.
  bool split(Element element, std::vector<Corners>& simplices) const {
    for (int& node : std::span(element.nodes).first(corners_of(element.shape))) {
      node = numbers_[node];
      if (node < 0) return false;
    }
    Splitting(mesh_.coordinates, classes_).split(element, simplices);
    return true;
  }

  /// Returns each cell's element. Version 2.2 repeats an element for each group that it is in.
  std::vector<std::size_t> add_cells() {
    std::vector<Corners> simplices;
    std::vector<const Element*> sources;
    for (const Element& element : file_.elements) {
      if (!is_cell(element)) break;
      split(element, simplices);
      sources.resize(simplices.size(), &element);
    }
    std::vector<int> cells = first_equal(simplices.size(), mesh_.coordinates.rows(),
                                         [&](std::size_t i) { return simplices[i]; });
    std::vector<int> corners;
    std::vector<std::size_t> elements;
    std::vector<std::vector<int>> by_groups(file_.groups.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (std::cmp_equal(cells[i], i)) {
        cells[i] = narrow<int>(elements.size());
        elements.push_back(sources[i]->number);
        corners.insert(corners.end(), simplices[i].begin(), simplices[i].begin() + dimension_ + 1);
      } else {
        cells[i] = cells[cells[i]];
      }
      by_groups[sources[i]->groups].push_back(cells[i]);
    }
    if (elements.empty()) throw InputError("all its cells are degenerate");
    mesh_.cells = Matrix<int>(elements.size(), dimension_ + 1, std::move(corners));
    add_materials(by_groups);
    return elements;
  }

  void add_materials(const std::vector<std::vector<int>>& by_groups) {
    for (std::size_t k = 0; k < by_groups.size(); ++k) {
      if (by_groups[k].empty()) continue;
      for (const int tag : file_.groups[k]) {
        const std::string number = std::to_string(tag);
        const auto named = file_.names.find({dimension_, tag});
        mesh_.materials.by_tag[number] = named == file_.names.end() ? number : named->second;
        extend(mesh_.materials.members[mesh_.materials.by_tag[number]], by_groups[k]);
      }
    }
    for (auto& [name, cells] : mesh_.materials.members) cells = sorted_set(std::move(cells));
  }

  /// Each dimension has tags of its own. A bare tag goes to the highest that has it.
  std::string boundary_name(const GmshFile::Key& key) {
    std::string tag = std::to_string(key.second);
    if (mesh_.boundaries.by_tag.contains(tag))
      tag = formatted("{} {}", entity_words.at(key.first), tag);
    return mesh_.boundaries.by_tag[tag] = file_.names.contains(key) ? file_.names.at(key) : tag;
  }

  void add_boundaries() {
    Tagged tagged;
    std::map<GmshFile::Key, std::string> loose;
    for (const Element& element : file_.elements) {
      if (is_cell(element)) continue;
      for (const int tag : file_.groups[element.groups]) {
        const GmshFile::Key key{dimension_of(element.shape), tag};
        if (split(element, tagged[key])) continue;
        const int node =
            std::ranges::min(element.corners(), {}, [&](int i) { return numbers_[i]; });
        loose.try_emplace(key, describe_point(file_.points.row(node)));
      }
    }
    std::map<std::string, std::vector<Corners>> named;
    std::vector<Corners> all;
    for (const auto& [key, simplices] : tagged) extend(all, simplices);
    const std::vector<bool> on_cells = lie_on_cells(mesh_, all);
    for (std::size_t i = 0; const auto& [key, simplices] : tagged) {
      const std::string name = boundary_name(key);
      for (const Corners& simplex : simplices) {
        if (!on_cells[i++])
          loose.try_emplace(key, describe_point(mesh_.coordinates.row(simplex[0])));
      }
      extend(named[name], simplices);
      if (!loose.contains(key)) continue;
      loose_.try_emplace(name, loose.at(key));
      if (key.first == dimension_ - 1)
        loose_side_ = formatted("`{}` lies beside no cell at {}", name, loose.at(key));
    }
    for (auto& [name, simplices] : named) mesh_.set_boundary(name, std::move(simplices));
  }

  /// Those for which the file does not list the nodes of whole sides.
  std::vector<AffineMap> incomplete_maps() const {
    std::map<AffineMap, std::pair<bool, bool>> sides;  // whether any has pairs, and any lacks them
    for (const auto& [dimension, map, pairs] : file_.links) {
      if (!map) continue;
      auto& [listed, unlisted] = sides[*map];
      if (dimension == dimension_ - 1) (pairs.empty() ? unlisted : listed) = true;
    }
    std::vector<AffineMap> maps;
    for (const auto& [map, own] : sides) {
      if (!own.first || own.second) maps.push_back(map);
    }
    return maps;
  }

  void add_exterior(const std::vector<Facet>& exterior) {
    if (std::ranges::contains(mesh_.boundaries.members | std::views::keys, "exterior", folded))
      return;
    mesh_.set_boundary("exterior",
                       mapped(exterior, [&](const Facet& facet) { return facet.corners(mesh_); }));
  }

  std::vector<std::string> notes_on(const Validity& validity) const {
    std::vector<std::string> unsaved;
    for (const auto& [dimension, tag] : file_.unmeshed) {
      if (dimension == dimension_)
        unsaved.push_back(formatted("{} {}", entity_words.at(dimension), tag));
    }
    std::vector<std::string> notes;
    const bool in_parts = validity.parts > 1 && validity.contacts.empty();
    if (!unsaved.empty()) {
      const std::string missing =
          formatted("has no cells in the geometry's {}, as happens without a physical group",
                    listed(abridged(unsaved)));
      if (in_parts) {
        throw input_error(
            "it {}, and falls into {} parts. Give that a group, or delete it if it is to be empty",
            missing, validity.parts);
      }
      notes.push_back(formatted("The mesh {}. So that is empty space.", missing));
    }
    if (in_parts && !loose_side_.empty()) {
      throw input_error(
          "it falls into {} parts, and its boundary {}. Put every "
          "surface or volume in a physical group, since Gmsh saves no cells of the others",
          validity.parts, loose_side_);
    }
    if (validity.parts > 1) {
      notes.push_back(formatted("The mesh has {} parts that share no node.", validity.parts));
    }
    if (!mesh_.periodic.empty()) {
      notes.push_back(formatted(
          "The mesh is periodic by {}. Its paired sides are joined, unless both have a condition.",
          describe_periods(mesh_)));
    } else if (!file_.links.empty()) {
      notes.emplace_back("The mesh has periodic links, but none pairs two of its sides.");
    }
    return notes;
  }

  GmshFile file_;
  int dimension_;
  Mesh mesh_;
  std::map<std::string, std::string> loose_;
  std::string loose_side_;
  std::vector<int> numbers_;  // in the mesh, of each node of the file
  std::vector<int> classes_;  // of each node of the mesh; equal for periodic images
};

}  // namespace

ImportedMesh read_gmsh(std::string_view bytes, bool periodic) {
  GmshFile file = parse_gmsh(bytes);
  if (!periodic) file.links.clear();
  return Importer(std::move(file)).import();
}

}  // namespace ensgen::mesh
