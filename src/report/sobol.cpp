
#include "core/format.hpp"
#include "report/chart.hpp"
#include "report/sections.hpp"
#include "report/wording.hpp"

namespace ensgen::report {
namespace {

constexpr std::size_t most_quantities = 18;
constexpr std::size_t most_bars = 8;
constexpr std::size_t most_maps = 4;

/// The `most` of those rows that have the largest totals, largest first.
std::vector<std::size_t> leading(std::vector<std::size_t> rows, const std::vector<double>& totals,
                                 std::size_t most) {
  std::ranges::stable_sort(rows, std::greater(), [&](std::size_t row) {
    return std::isnan(totals[row]) ? -HUGE_VAL : totals[row];
  });
  rows.resize(std::min(rows.size(), most));
  return rows;
}

/// The bars of some rows, from the top down, each moved up by `offset`.
Series bars_of(const Series& all, const std::vector<std::size_t>& rows, double offset) {
  Series bars{all.name, Mark::bars, all.pen};
  for (const std::size_t row : rows) {
    bars.y.push_back(offset - to_real(bars.x.size()));
    bars.x.push_back(all.x[row]);
    bars.low.push_back(all.low[row]);
    bars.high.push_back(all.high[row]);
  }
  return bars;
}

void add_quantities(Page& page, const Run& run) {
  const std::vector<std::string> quantities = run.texts("sobol/quantities/quantity");
  const std::vector<std::string> parameters = run.texts("sobol/quantities/parameter");
  const auto column = [&](const std::string& name) {
    return numbers(run.file(), "sobol/quantities/" + name, parameters.size());
  };
  const auto index = [&](const std::string& label, const std::string& name, std::size_t pen) {
    return Series{
        label, Mark::bars, pen, column(name), {}, column(name + "_low"), column(name + "_high")};
  };
  const Series first = index("first order", "first", 6);
  const Series total = index("total", "total", 5);
  const std::vector<double> errors = column("held_out_error");

  std::vector<std::string> names = distinct(quantities);
  const bool more = names.size() > most_quantities;
  names.resize(std::min(names.size(), most_quantities));
  std::vector<Chart> charts;
  Table table{
      {"Quantity", "Largest total index", "First order", "Total", "Held-out error / std. dev."}, 2};
  std::size_t bars = 0;
  for (const std::string& name : names) {
    std::vector<std::size_t> rows;
    for (std::size_t i = 0; i < std::min(quantities.size(), parameters.size()); ++i) {
      if (quantities[i] == name) rows.push_back(i);
    }
    if (rows.empty()) continue;
    rows = leading(rows, total.x, most_bars);
    bars = rows.size();
    Chart& chart = charts.emplace_back(
        name, Axis{.label = "share of the variance", .range = {0, 0}, .grounded = true},
        Axis{.range = {0.6 - to_real(bars), 0.4}},
        std::vector{bars_of(first, rows, 0.16), bars_of(total, rows, -0.16)});
    for (std::size_t k = bars; k-- > 0;) {
      chart.y.ticks.push_back({-to_real(k), shortened(parameters[rows[k]], 11)});
    }
    const std::size_t top = rows.front();
    table.rows.push_back({name, parameters[top], rounded(first.x[top]), rounded(total.x[top]),
                          rounded(errors[top], 2)});
  }
  page.figure("sobol-quantities", drawn(charts, 28 * to_real(bars) + 4),
              formatted("Sobol indices with their intervals, for at most {} parameters each, by "
                        "total index.{}",
                        most_bars, more ? " Further outputs are in results.h5." : ""));
  page.table(table);
}

void add_fields(Page& page, const Run& run, const View& view) {
  const Matrix<double> total = run.matrix("sobol/fields/total", run.mesh().nodes());
  std::vector<double> sums(total.rows());
  for (std::size_t k = 0; k < total.rows(); ++k) {
    for (const double index : total.row(k)) sums[k] += std::isfinite(index) ? index : 0;
  }
  const std::vector<std::size_t> chosen = leading(counting(total.rows()), sums, most_maps);
  if (chosen.empty()) return;

  std::vector<std::string> names = run.texts("parameter_names");
  names.resize(total.rows());
  const auto row_of = [&](const std::string& label, const Matrix<double>& indices) {
    FieldRow row{.colours = Colours::magnitudes};
    for (const std::size_t k : chosen) {
      if (k >= indices.rows()) continue;
      row.fields.push_back({formatted("{}: {}", label, shortened(names[k], 10)),
                            {indices.row(k).begin(), indices.row(k).end()}});
    }
    return row;
  };
  const FieldRow totals = row_of("total", total);
  FieldRow firsts = row_of("first order", run.matrix("sobol/fields/first", run.mesh().nodes()));
  firsts.range = view.range_of(totals.fields);
  const Range error = Range().include(run.field("sobol/fields/held_out_error"));
  page.figure(
      "sobol-fields", arranged(view.panels({firsts, totals}), chosen.size()),
      formatted("Sobol indices, point by point, of the {} of {} with the largest total on "
                "average. They are undefined where nothing varies.{}{}",
                chosen.size(), counted(to_real(total.rows()), "parameter"),
                error.empty() ? ""
                              : formatted(" The generator's held-out error is at most {} of the "
                                          "standard deviation.",
                                          rounded(error.high, 2)),
                view.remark()));
}

}  // namespace

void add_sobol_indices(Page& page, const Run& run, const View& view) {
  page.section("Sensitivity");
  add_quantities(page, run);
  if (view.shows_fields()) add_fields(page, run, view);
}

}  // namespace ensgen::report
