#include "results/tuning.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/format.hpp"
#include "results/layout.hpp"
#include "store/files.hpp"

namespace ensgen::results {
namespace {

std::vector<std::string> best_settings(const cases::Case& spec, const tuning::Tuning& found) {
  return settings_of(spec.tune, spec.generators.at(spec.tune.generator),
                     found.values.row(found.best));
}

store::Table table_of(const cases::Case& spec, const tuning::Tuning& found) {
  const std::vector<std::string>& keys = spec.tune.keys;
  const std::vector<Hyperparameter>& all = spec.generators.at(spec.tune.generator).hyperparameters;
  store::Table table{{"trial", counting<std::int64_t>(found.losses.size())},
                     {"loss", found.losses}};
  for (std::size_t j = 0; j < keys.size(); ++j) {
    const bool is_list = std::ranges::find(all, keys[j], &Hyperparameter::key)->is_list;
    const auto entry = std::ranges::count(std::span(keys).first(j + 1), keys[j]);
    table.push_back({keys[j] + (is_list ? std::to_string(entry) : ""), found.values.column(j)});
  }
  return table;
}

}  // namespace

void write_tuning(const Writer& writer, const tuning::Tuning& found) {
  const cases::Case& spec = *writer.spec;
  std::vector<std::string> overrides = best_settings(spec, found);
  overrides.push_back(formatted("study.generators=['{}']", spec.tune.generator));
  const std::string tuned = spec.with(overrides).resolved;
  const store::Table table = table_of(spec, found);
  writer.write_results([&](store::Hdf5Writer& file) {
    file.write("trials", table);
    file.write("trials", Record{{"tuned_case", tuned}});
    write_solves(file, 1, found.dataset, spec.tune.size);
  });
  writer.write_table(file::trials, table);
  store::publish_text(writer.folder / file::tuned, [&](std::ostream& out) { out << tuned; });
  writer.write_summary({{"trials", found.losses.size() - 1},
                        {"best_trial", found.best},
                        {"best_loss", found.losses[found.best]},
                        {"untuned_loss", found.losses.front()},
                        {"settings", best_settings(spec, found)}});
}

void print_tuning(std::ostream& out, const cases::Case& spec, const tuning::Tuning& found) {
  const std::size_t count = found.losses.size() - 1;
  if (found.best == 0) {
    out << formatted(
        "None of {} trials is clearly better than the case as it is, with its loss of {:.4g}.\n",
        count, found.losses[0]);
  } else {
    out << formatted("Trial {} of {} lowers the loss from {:.4g} to {:.4g}.\n", found.best, count,
                     found.losses[0], found.losses[found.best]);
  }
  for (const std::string& setting : best_settings(spec, found)) out << "  " << setting << '\n';
}

}  // namespace ensgen::results
