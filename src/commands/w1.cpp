#include "commands/w1.hpp"

#include <array>
#include <iostream>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "core/tick.hpp"
#include "results/layout.hpp"
#include "store/ensemble_file.hpp"
#include "store/files.hpp"
#include "store/grid_reader.hpp"
#include "store/overwriting.hpp"

namespace ensgen::commands {
namespace {

constexpr const char* grid_note =
    "The bounds are for the grid problem. The distance between point masses at the cells' centres "
    "differs from it by up to a third of a cell.";
constexpr const char* line_note = "This is exact for point masses at the cells' centres.";
constexpr const char* fourier_note =
    "The Fourier method gives no bounds, and is accurate only for densities that its modes "
    "resolve.";

void write_fields(const std::filesystem::path& path, const transport::Solver& solver,
                  double distance) {
  auto [density, flux_x, flux_y] = solver.flow();
  const std::size_t rows = density.rows();
  const std::size_t columns = density.columns();
  const std::vector<std::pair<std::string, Matrix<double>>> fields{
      {"density", density},
      {"potential", solver.potential()},
      {"flux_x", flux_x},
      {"flux_y", flux_y}};
  if (store::is_hdf5_name(path)) {
    Record all(fields.begin(), fields.end());
    all.emplace("distance", distance);
    store::write_hdf5(path, [&](store::Hdf5Writer& file) { file.write("", all); });
    return;
  }
  Matrix<double> centres(rows * columns, 2);
  for (std::size_t j = 0; j < rows; ++j) {
    for (std::size_t i = 0; i < columns; ++i) {
      centres(j * columns + i, 0) = (to_real(i) + 0.5) / to_real(columns);
      centres(j * columns + i, 1) = (to_real(j) + 0.5) / to_real(rows);
    }
  }
  store::Table table = store::Places{centres}.columns();
  for (const auto& [name, field] : fields) {
    table.push_back({name, std::vector(field.values().begin(), field.values().end())});
  }
  store::write_csv(path, table);
}

void check_output(const Invocation& invocation) {
  store::require_output_name(invocation.out);
  results::require_not_a_result(invocation.out);
  for (const std::string& grid : invocation.grids)
    store::require_not_an_input(invocation.out, std::array<std::filesystem::path, 2>{
                                                    grid, grid.substr(0, grid.rfind(':'))});
}

void print(const transport::Distance& found, bool json, const char* note, double seconds,
           double setup_seconds) {
  if (!json) {
    std::cout << formatted("W1 = {:.9g}", found.value);
    if (found.bounds) {
      std::cout << formatted(", between {:.9g} and {:.9g}", found.bounds->lower,
                             found.bounds->upper);
    }
    std::cout << formatted(" ({} iterations, {:.3g} ms)\n{}\n", found.iterations, 1e3 * seconds,
                           note);
    return;
  }
  nlohmann::ordered_json object{{"distance", found.value}};
  if (found.bounds) object.update({{"lower", found.bounds->lower}, {"upper", found.bounds->upper}});
  object.update({{"iterations", found.iterations},
                 {"converged", found.converged},
                 {"seconds", seconds},
                 {"setup_seconds", setup_seconds},
                 {"note", note}});
  std::cout << object.dump() << '\n';
}

}  // namespace

void w1(const Invocation& invocation) {
  if (!invocation.out.empty()) check_output(invocation);
  const std::string& a = invocation.grids.at(0);
  const std::string& b = invocation.grids.at(1);
  Matrix<double> first = store::read_grid_file(a);
  Matrix<double> f = transport::difference(std::move(first), a, store::read_grid_file(b), b);
  const char* note = f.rows() == 1 || f.columns() == 1 ? line_note : grid_note;

  const Stopwatch clock;
  const auto solver = transport::make_solver(f.rows(), f.columns(), invocation.transport);
  const double setup_seconds = clock.seconds();
  const transport::Distance found = solver->solve(std::move(f));
  const double seconds = clock.seconds() - setup_seconds;

  if (!invocation.out.empty()) write_fields(invocation.out, *solver, found.value);
  print(found, invocation.json, found.bounds ? note : fourier_note, seconds, setup_seconds);
  if (found.converged) return;
  throw Shortfall(found.bounds ? formatted("the bounds hold, but rounding stopped their gap at "
                                           "{:.1e}, above the tolerance of {:g}",
                                           1 - found.bounds->lower / found.bounds->upper,
                                           invocation.transport.tolerance)
                               : "the Fourier method did not converge; try other --modes, or the "
                                 "grid method");
}

}  // namespace ensgen::commands
