#include <algorithm>
#include <numeric>
#include <ranges>

#include "case/inputs.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "fem/diffusion.hpp"
#include "fem/domain.hpp"
#include "field/random_field.hpp"
#include "mesh/gmsh.hpp"
#include "store/csv_cells.hpp"
#include "store/files.hpp"

namespace ensgen::cases {
namespace {

using fem::Assignment;
using fem::Domain;

constexpr RealRange conductivity{.min = 0, .max = 1e100, .open_min = true};

/// The boundaries or the regions that a case may name.
struct Known {
  const char* what;
  Settings::Names names;
  std::map<std::string, std::string> by_tag;

  Known(const char* kind, const mesh::Groups& groups)
      : what(kind), names(mapped(std::views::keys(groups.members))), by_tag(groups.by_tag) {}

  /// The name that the user means, as it is or in another letter case, or by its tag.
  std::string find(const std::string& given, const Settings& table, std::string_view key) const {
    if (const std::optional<std::size_t> found = find_name(given, names)) return names[*found];
    if (!by_tag.contains(given)) table.refuse(key, complaint(given));
    return by_tag.at(given);
  }

  std::string complaint(const std::string& given) const {
    Settings::Names shown = names;
    for (const auto& [tag, name] : by_tag) {
      if (tag != name) std::ranges::replace(shown, name, formatted("{} (tag {})", name, tag));
    }
    const std::string meant = closest(given, names);
    return formatted("names no {} of the mesh, which has {}{}{}", what,
                     shown.empty() ? "none" : listed(shown),
                     by_tag.empty() && shown.size() < 2
                         ? ". Gmsh leaves groups out of version 2.2 if it saves all elements"
                         : "",
                     meant.empty() ? "" : formatted("; did you mean `{}`?", meant));
  }
};

Settings::Reals read_point(Settings& table, std::string_view key,
                           const std::optional<Settings::Reals>& fallback, std::size_t dimension) {
  Settings::Reals point = table.reals(key, fallback, moderate_real);
  if (point.size() != dimension) {
    table.refuse(key, formatted("needs {} numbers, one for each axis", dimension));
  }
  return point;
}

QuantitySpec read_quantity(Settings& table, const Domain& domain, const mesh::Box& box,
                           const Known& boundaries, const Known& regions) {
  using enum QuantitySpec::Kind;
  const std::string kind = table.choice("kind", required, {"flux", "point", "integral"});
  if (kind == "flux") {
    const std::string name = boundaries.find(table.text("boundary", required), table, "boundary");
    if (!std::ranges::contains(domain.dirichlet, name, &Assignment::name)) {
      table.refuse("boundary",
                   "must have a value in `problem.dirichlet`; any other's flux is given");
    }
    return {.kind = flux, .boundary = name};
  }
  if (kind == "point")
    return {.kind = point, .point = read_point(table, "at", required, domain.dimension)};
  return {.kind = integral,
          .min = read_point(table, "min", box.low, domain.dimension),
          .max = read_point(table, "max", box.high, domain.dimension),
          .region = table.has("region")
                        ? regions.find(table.text("region", required), table, "region")
                        : ""};
}

class DiffusionReader {
 public:
  DiffusionReader(Settings& root, CaseFiles& files)
      : root_(&root), problem_(&root.table("problem")), files_(&files) {}

  ProblemCase read() {
    read_mesh();
    read_shapes();
    problem_->require("dirichlet");
    problem_->require("coefficient");
    const std::size_t side = domain_.cells + 1;
    ProblemCase result{.outputs = side * side * (domain_.dimension == 3 ? side : 1),
                       .lies_on_a_mesh = true};
    if (domain_.file_mesh) result.outputs = domain_.file_mesh->coordinates.rows();

    const std::optional<fem::LogField> field = read_coefficient(problem_->table("coefficient"));
    const std::size_t of_coefficient = parameters_.size();
    read_forcings();
    // A field's modes are held at each cell.
    const auto cells_a_node = domain_.dimension == 2 ? 2.0 : 6.0;
    const double modes = field ? 8 * cells_a_node * to_real(field->terms) : 0;
    result.solver_memory = to_real(result.outputs) * (500 * cells_a_node + modes);

    result.inputs = read_inputs(*root_, parameters_, *files_);
    for (std::size_t j = 0; !field && j < of_coefficient; ++j) {
      if (result.inputs.laws()[j].lowest > 0) continue;
      parameters_[j].table->refuse(parameters_[j].key,
                                   "must stay above 0, since a coefficient is positive; raise its "
                                   "`min`, or take a law such as \"log-normal\"");
    }
    result.make = [domain = domain_, field](std::size_t planned_solves) {
      const fem::SolverOptions options{.planned_solves = planned_solves};
      if (field) return fem::make_diffusion(domain.equation(), *field, options);
      auto pieces = mapped(domain.coefficients, [](const Assignment& each) {
        return fem::Piece{each.name.empty() ? "default" : each.name, each.number};
      });
      return fem::make_diffusion(domain.equation(), std::move(pieces), options);
    };
    result.read_quantity = [self = *this](Settings& table) {
      return read_quantity(table, self.domain_, self.box_, self.boundaries_, self.regions_);
    };
    return result;
  }

 private:
  mesh::Mesh import_mesh(const std::filesystem::path& path, const Settings& table,
                         Settings::Names cracks, std::optional<bool> periodic) {
    const std::string bytes = store::read_text(path);
    const auto naming_the_file = [&](const auto& step) {
      try {
        return step();
      } catch (const InputError& error) {
        throw input_error("cannot use the mesh {}: {}", path.string(), error.what());
      }
    };
    mesh::ImportedMesh read =
        naming_the_file([&] { return mesh::read_gmsh(bytes, periodic.value_or(true)); });
    if (periodic == true && read.mesh.periodic.empty()) {
      table.refuse("periodic",
                   "is true, but the file pairs no sides. Version 2.2 keeps a pair only if its "
                   "sides are in physical groups");
    }
    const Known known("boundary", read.mesh.boundaries);
    for (const Known& each : {known, Known("region", read.mesh.materials)})
      store::require_utf8(listed(each.names), path);
    for (std::string& name : cracks) name = known.find(name, table, "cracks");
    naming_the_file([&] { require_glued(read.mesh, read.contacts, cracks); });
    std::ranges::move(read.notes, back_inserter(files_->notes));
    loose_ = std::move(read.loose);
    return std::move(read.mesh);
  }

  void refuse_loose(const std::vector<Assignment>& entries, const char* key) const {
    for (const auto& [name, number] : entries) {
      if (!loose_.contains(name)) continue;
      problem_->refuse(
          key,
          formatted("has `{}`, which does not lie on the mesh's cells at {}. In Gmsh, embed it in "
                    "its surface or volume, and give every surface or volume a physical group",
                    name, loose_.at(name)));
    }
  }

  void read_mesh() {
    problem_->require("mesh");
    Settings& table = problem_->table("mesh");
    if (table.has("file")) {
      if (table.has("cells")) table.refuse("cells", "cannot go with `file`; give one of them");
      const std::filesystem::path path = files_->path(table.text("file", required));
      const Settings::Names cracks = table.texts("cracks", Settings::Names());
      // A default is left out of the resolved case, so that `true` there is always the user's.
      const std::optional<bool> periodic =
          table.has("periodic") ? std::optional(table.flag("periodic", true)) : std::nullopt;
      domain_.file_mesh = std::make_shared<const mesh::Mesh>(mesh::mesh_in(files_->content(
          "mesh", [&] { return record_of(import_mesh(path, table, cracks, periodic)); })));
    } else {
      const std::size_t dimension = table.count("dimension", 2, {2, 3});
      domain_.cells = table.count("cells", required, {1, dimension == 2 ? 4096U : 160U});
      domain_.dimension = dimension;
    }
    const mesh::Mesh& mesh =
        domain_.file_mesh ? *domain_.file_mesh : mesh::unit_box(1, domain_.dimension);
    domain_.dimension = mesh.dimension();
    box_ = mesh::bounding_box(mesh.coordinates);
    boundaries_ = {"boundary", mesh.boundaries};
    regions_ = {"region", mesh.materials};
  }

  void read_shapes() {
    Settings& all = problem_->table("shapes");
    const std::size_t dimension = domain_.dimension;
    for (const std::string& name : all.keys()) {
      if (name.empty() || std::ranges::contains(regions_.names, folded(name), folded)) {
        all.refuse(name, "needs a name that no other region has");
      }
      Settings& table = all.table(name);
      fem::Shape& shape = domain_.shapes[name];
      if (table.has("centre") || table.has("center") || table.has("radius")) {
        shape.low =
            read_point(table, table.has("center") ? "center" : "centre", required, dimension);
        shape.radius = table.real("radius", required, positive);
      } else {
        shape.low = read_point(table, "min", box_.low, dimension);
        shape.high = read_point(table, "max", box_.high, dimension);
      }
      regions_.names.push_back(name);
    }
  }

  /// A number, or a distribution that makes a parameter of that name.
  std::optional<double> read_value(Settings& table, const std::string& key,
                                   const std::string& parameter, RealRange range) {
    if (!table.is_table(key)) return table.real(key, required, range);
    if (const std::optional<double> number = sampling::read_constant(table.table(key))) {
      if (range.open_min && *number <= range.min) table.refuse(key, "must be above 0");
      return number;
    }
    parameters_.push_back({parameter, sampling::read_distribution(table.table(key)), &table, key});
    return std::nullopt;
  }

  std::vector<Assignment> read_placed(Settings& table, const Known& known,
                                      const std::string& prefix, RealRange range) {
    std::map<std::string, std::string> keys;  // by name, so that spelling does not decide the order
    for (const std::string& key : table.keys()) {
      const std::string name = known.find(key, table, key);
      if (!keys.emplace(name, folded(name) == folded(key) ? name : key).second) {
        table.refuse(key, formatted("names `{}`, which is given twice", name));
      }
    }
    return mapped(keys, [&](const auto& each) {
      return Assignment{each.first, read_value(table, each.second, prefix + each.first, range)};
    });
  }

  void read_forcings() {
    domain_.dirichlet = read_placed(problem_->table("dirichlet"), boundaries_, "u_", moderate_real);
    if (domain_.dirichlet.empty()) {
      problem_->refuse("dirichlet",
                       formatted("needs a value on at least one of {}, or the problem is singular",
                                 listed(boundaries_.names)));
    }
    domain_.fluxes = read_placed(problem_->table("flux"), boundaries_, "flux_", moderate_real);
    refuse_loose(domain_.dirichlet, "dirichlet");
    refuse_loose(domain_.fluxes, "flux");
    for (const Assignment& flux : domain_.fluxes) {
      if (!std::ranges::contains(domain_.dirichlet, flux.name, &Assignment::name)) continue;
      problem_->refuse("flux",
                       formatted("has `{}`, which has a value in `dirichlet` too", flux.name));
    }
    if (!problem_->is_table("source")) {
      domain_.sources = {{"", problem_->real("source", 0, moderate_real)}};
    } else if (Settings& table = problem_->table("source"); table.has("kind")) {
      domain_.sources = {{"", read_value(*problem_, "source", "source", moderate_real)}};
    } else {
      domain_.sources = read_placed(table, regions_, "source_", moderate_real);
    }
  }

  std::optional<fem::LogField> read_coefficient(Settings& table) {
    const bool by_region = table.has("regions") || table.has("default");
    const std::string kind = table.choice("kind", by_region ? "regions" : "blocks",
                                          {"blocks", "regions", "lognormal-field"});
    if (kind == "lognormal-field") return read_field(table);
    if (kind == "blocks") {
      read_blocks(table);
      return std::nullopt;
    }
    domain_.coefficients = read_placed(table.table("regions"), regions_, "", conductivity);
    if (table.has("default")) {
      domain_.coefficients.push_back({"", read_value(table, "default", "default", conductivity)});
    }
    if (domain_.coefficients.empty()) {
      table.refuse("regions", "needs a value for each region; the mesh has " +
                                  (regions_.names.empty() ? "none, so give a `default`"
                                                          : listed(regions_.names)));
    }
    return std::nullopt;
  }

  void read_blocks(Settings& table) {
    const std::size_t dimension = domain_.dimension;
    domain_.blocks = table.counts("blocks", Settings::Counts(dimension, 2), {1, 4096});
    if (domain_.blocks.size() != dimension) {
      table.refuse("blocks", formatted("needs {} numbers, one for each axis", dimension));
    }
    if (const std::size_t most = std::ranges::max(domain_.blocks);
        !domain_.file_mesh && most > domain_.cells) {
      table.refuse("blocks", formatted("asks for {} blocks along an axis with only {} cells", most,
                                       domain_.cells));
    }
    const std::size_t count = std::reduce(domain_.blocks.begin(), domain_.blocks.end(),
                                          std::size_t{1}, std::multiplies<>());
    constexpr std::size_t most_blocks = 1U << 20U;
    if (count > most_blocks) {
      table.refuse("blocks", formatted("makes {} blocks, but the limit is {}", count, most_blocks));
    }
    const sampling::Distribution law = sampling::read_distribution(
        table.table("distribution"), {.kind = "log-uniform", .min = 1e-3, .max = 1});
    for (const std::string& name : numbered("D", count)) {
      parameters_.push_back({name, law, &table, "distribution"});
      domain_.coefficients.push_back({name, std::nullopt});
      regions_.names.push_back(name);
    }
  }

  /// The field lives on the square or cube around the mesh.
  fem::LogField read_field(Settings& table) {
    const fields::RandomField field = fields::read_random_field(table, box_.extent());
    for (const std::string& name : numbered("xi", field.terms)) {
      parameters_.push_back({name, sampling::standard_normal(), &table, "terms"});
    }
    const auto modes = [field, low = box_.low, extent = box_.extent()](Matrix<double> points) {
      for (std::size_t i = 0; i < points.rows(); ++i) {
        for (std::size_t axis = 0; axis < low.size(); ++axis) {
          points(i, axis) = (points(i, axis) - low[axis]) / extent;
        }
      }
      return karhunen_loeve(field, points);
    };
    return {table.real("median", 1, {.min = 1e-100, .max = 1e100}), field.terms, modes};
  }

  Settings* root_;
  Settings* problem_;
  CaseFiles* files_;
  Domain domain_;
  mesh::Box box_;
  Known boundaries_{"boundary", {}};
  Known regions_{"region", {}};
  std::map<std::string, std::string> loose_;
  std::vector<Parameter> parameters_;
};

}  // namespace

ProblemCase read_diffusion(Settings& root, CaseFiles& files) {
  return DiffusionReader(root, files).read();
}

}  // namespace ensgen::cases
