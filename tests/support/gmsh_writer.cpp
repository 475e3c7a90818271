#include "support/gmsh_writer.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

#include "core/bytes.hpp"
#include "core/format.hpp"

namespace ensgen::testing {
namespace {

int dimension_of(int type) {
  return std::map<int, int>{{15, 0}, {1, 1}, {2, 2}, {3, 2}, {4, 3}, {5, 3}}.at(type);
}

struct Style {
  bool in_blocks = false;
  bool binary = false;
  std::string line_end = "\n";
  std::vector<std::size_t> numbers;  // of each node
  std::map<std::pair<int, std::string>, int> tags;
  std::function<int()> sign = [] { return 1; };
};

class Writer {
 public:
  Writer(const Drawing& drawing, Style style) : drawing_(&drawing), style_(std::move(style)) {}

  std::string file() && {
    line(formatted("$MeshFormat{}{} {} 8", style_.line_end, style_.in_blocks ? 4.1 : 2.2,
                   style_.binary ? 1 : 0));
    if (style_.binary) row(1);
    close("MeshFormat");
    line(formatted("$PhysicalNames{}{}", style_.line_end, style_.tags.size()));
    for (const auto& [group, tag] : style_.tags)
      line(formatted("{} {} \"{}\"", group.first, tag, group.second));
    line("$EndPhysicalNames");
    style_.in_blocks ? write_blocks() : write_lists();
    if (!drawing_->images.empty() || drawing_->period) write_images();
    return std::move(text_);
  }

 private:
  void line(const std::string& text) { text_ += text + style_.line_end; }

  void close(const std::string& section) { line((style_.binary ? "\n$End" : "$End") + section); }

  template <class... Numbers>
  void cells(Numbers... numbers) {
    ((style_.binary ? put(text_, numbers) : void(text_ += formatted("{} ", numbers))), ...);
  }

  template <class... Numbers>
  void row(Numbers... numbers) {
    cells(numbers...);
    if (!style_.binary) line("");
  }

  std::vector<int> tags_of(const Drawing::Piece& piece) const {
    std::vector<int> tags;
    tags.reserve(piece.groups.size());
    for (const std::string& name : piece.groups)
      tags.push_back(style_.sign() * style_.tags.at({dimension_of(piece.type), name}));
    return tags;
  }

  void write_lists() {
    line(formatted("$Nodes{}{}", style_.line_end, drawing_->points.size()));
    for (std::size_t i = 0; const auto& [x, y, z] : drawing_->points)
      row(static_cast<int>(style_.numbers[i++]), x, y, z);
    close("Nodes");
    std::size_t count = 0;
    for (const auto& piece : drawing_->pieces) count += piece.groups.size();
    line(formatted("$Elements{}{}", style_.line_end, count));
    for (int number = 0; const auto& piece : drawing_->pieces) {
      for (const int tag : tags_of(piece)) {
        style_.binary ? cells(piece.type, 1, 2, ++number) : cells(++number, piece.type, 2);
        cells(tag, 1);
        for (const int node : piece.nodes) cells(static_cast<int>(style_.numbers[node]));
        row();
      }
    }
    close("Elements");
  }

  /// Each piece is an entity of its own.
  void write_blocks() {
    const auto& pieces = drawing_->pieces;
    const std::size_t one = 1;
    line("$Entities");
    for (int dimension = 0; dimension < 4; ++dimension) {
      cells(static_cast<std::size_t>(std::ranges::count_if(
          pieces, [&](const auto& piece) { return dimension_of(piece.type) == dimension; })));
    }
    for (int dimension = 0; dimension < 4; ++dimension) write_entities(dimension);
    close("Entities");
    line("$Nodes");
    const std::size_t nodes = drawing_->points.size();
    row(one, nodes, std::ranges::min(style_.numbers), std::ranges::max(style_.numbers));
    row(dimension_of(pieces[0].type), 1, 0, nodes);
    for (const std::size_t number : style_.numbers) row(number);
    for (const auto& [x, y, z] : drawing_->points) row(x, y, z);
    close("Nodes");
    line("$Elements");
    row(pieces.size(), pieces.size(), one, pieces.size());
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      row(dimension_of(pieces[i].type), static_cast<int>(i + 1), pieces[i].type, one);
      cells(i + 1);
      for (const int node : pieces[i].nodes) cells(style_.numbers[node]);
      row();
    }
    close("Elements");
  }

  void write_entities(int dimension) {
    for (int entity = 0; const auto& piece : drawing_->pieces) {
      ++entity;
      if (dimension_of(piece.type) != dimension) continue;
      cells(entity, 0.0, 0.0, 0.0);
      if (dimension > 0) cells(0.0, 0.0, 0.0);
      cells(piece.groups.size());
      for (const int tag : tags_of(piece)) cells(tag);
      dimension > 0 ? row(std::size_t{0}) : row();
    }
  }

  void write_images() {
    style_.binary &= style_.in_blocks;
    line("$Periodic");
    row(std::size_t{1});
    row(1, 1, 2);
    if (drawing_->period) {
      style_.in_blocks ? cells(std::size_t{16}) : void(text_ += "Affine ");
      for (int i = 0; i < 16; ++i)
        cells(i == 3 ? *drawing_->period : static_cast<double>(i % 5 == 0));
      row();
    } else if (style_.in_blocks) {
      row(std::size_t{0});
    }
    row(drawing_->images.size());
    for (const auto& [one, other] : drawing_->images)
      row(style_.numbers[one], style_.numbers[other]);
    close("Periodic");
  }

  const Drawing* drawing_;
  Style style_;
  std::string text_;
};

/// The corners of each side of a cell, low then high along each axis.
std::vector<std::vector<int>> sides_of(bool solid) {
  if (!solid) return {{0, 3}, {1, 2}, {0, 1}, {3, 2}};
  return {{0, 3, 7, 4}, {1, 2, 6, 5}, {0, 1, 5, 4}, {3, 2, 6, 7}, {0, 1, 2, 3}, {4, 5, 6, 7}};
}

Style plain_style(const Drawing& drawing) {
  Style style;
  style.numbers.resize(drawing.points.size());
  std::ranges::iota(style.numbers, 1);
  for (const auto& piece : drawing.pieces) {
    for (const std::string& name : piece.groups)
      style.tags.try_emplace({dimension_of(piece.type), name}, style.tags.size() + 1);
  }
  return style;
}

void shuffle_nodes(Drawing& drawing, std::mt19937& random) {
  std::vector<int> places(drawing.points.size());
  std::ranges::iota(places, 0);
  std::ranges::shuffle(places, random);
  for (std::size_t i = 0; const Drawing::Point& point : std::vector(drawing.points))
    drawing.points[places[i++]] = point;
  for (auto& piece : drawing.pieces) {
    for (int& node : piece.nodes) node = places[node];
  }
  for (auto& [one, other] : drawing.images)
    std::tie(one, other) = std::pair(places[one], places[other]);
}

}  // namespace

int Drawing::node(const Point& point, bool shared) {
  const auto found = std::ranges::find_if(points, [&](const Point& other) {
    return std::hypot(other[0] - point[0], other[1] - point[1], other[2] - point[2]) < 1e-13;
  });
  if (shared && found != points.end()) return static_cast<int>(found - points.begin());
  points.push_back(point);
  return static_cast<int>(points.size() - 1);
}

void Drawing::add_box(const std::string& material, const Point& low, const Point& high,
                      const std::vector<int>& cells, bool glued, bool triangles) {
  using Index = std::array<int, 3>;
  const bool solid = cells.size() == 3;
  std::map<Index, int> own;
  const auto at = [&](const Index& index) {
    Point point{};
    for (std::size_t k = 0; k < cells.size(); ++k)
      point[k] = std::lerp(low[k], high[k], index[k] / static_cast<double>(cells[k]));
    return own.contains(index) ? own[index] : own[index] = node(point, glued);
  };
  const std::vector<std::vector<int>> sides = sides_of(solid);
  const int side_type = solid ? 3 : 1;
  const int cell_type = side_type + 2;
  const std::array names{"left", "right", "bottom", "top", "back", "front"};
  for (int n = 0; n < cells[0] * cells[1] * (solid ? cells[2] : 1); ++n) {
    const Index index{n % cells[0], n / cells[0] % cells[1], n / cells[0] / cells[1]};
    std::vector<int> c(solid ? 8 : 4);
    for (int k = 0; int& corner : c) {
      corner = at({index[0] + (k + 1) / 2 % 2, index[1] + k / 2 % 2, index[2] + k / 4});
      ++k;
    }
    if (triangles) {
      pieces.push_back({2, {c[0], c[1], c[2]}, {material}});
      pieces.push_back({2, {c[0], c[2], c[3]}, {material}});
    } else {
      pieces.push_back({cell_type, c, {material}});
    }
    for (std::size_t s = 0; s < sides.size(); ++s) {
      if (index.at(s / 2) != (cells[s / 2] - 1) * static_cast<int>(s % 2)) continue;
      Piece& side = pieces.emplace_back(side_type, sides[s]);
      for (int& corner : side.nodes) corner = c[corner];
      side.groups = {formatted("{}-{}", material, names.at(s))};
    }
  }
}

std::string gmsh_file(const Drawing& drawing) {
  return Writer(drawing, plain_style(drawing)).file();
}

std::string gmsh_file(Drawing drawing, std::mt19937& random, bool reorders) {
  for (auto unused = random() % 3; unused > 0; --unused) {
    const int node = drawing.node({7.0 + static_cast<double>(unused), -3, 5}, false);
    if (random() % 2 == 0) drawing.pieces.push_back({15, {node}, {"construction"}});
  }
  if (reorders) shuffle_nodes(drawing, random);
  std::ranges::shuffle(drawing.pieces, random);
  for (auto& piece : drawing.pieces) {
    if (random() % 2 == 0) std::ranges::reverse(piece.nodes);
  }
  Style style = plain_style(drawing);
  style.in_blocks = random() % 2 == 0;
  style.binary = random() % 2 == 0;
  if (!style.binary && random() % 2 == 0) style.line_end = "\r\n";
  for (const std::size_t stride = 1 + random() % 1000; std::size_t& number : style.numbers)
    number *= stride;
  std::ranges::shuffle(style.numbers, random);
  // Each dimension's tags start from 1, so they collide.
  std::vector<int> tags(style.tags.size());
  std::ranges::iota(tags, 1);
  std::ranges::shuffle(tags, random);
  for (std::array<std::size_t, 4> used{}; auto& [group, tag] : style.tags)
    tag = tags[used.at(group.first)++];
  style.sign = [&] { return random() % 2 == 0 ? 1 : -1; };
  return Writer(drawing, std::move(style)).file();
}

}  // namespace ensgen::testing
