#include "experiment/tune_case.hpp"

#include <format>
#include <ranges>

#include "core/text.hpp"

namespace ensgen::experiment {
namespace {

/// A key that can be tuned.
struct Knob {
  std::string key;
  std::vector<double> values;  // the case's own
  tuning::Range usual;
  RealRange allowed;
};

std::vector<Knob> knobs_of(const neural::Options& options) {
  constexpr RealRange width{.min = 1, .max = 65'536};
  const bool convolutional = options.kind == neural::Kind::conv_vae;
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const auto hidden = options.hidden | std::views::transform(real);
  std::vector<Knob> knobs{
      {"hidden",
       {hidden.begin(), hidden.end()},
       {convolutional ? 4.0 : 32, convolutional ? 32.0 : 256, true, true},
       width},
      {"latent", {real(options.latent)}, {2, 32, true, true}, width},
      {"dropout", {options.dropout}, {0, 0.3}, below_one},
      {"learning_rate", {options.training.learning_rate}, {2e-4, 1e-2, true}, positive},
      {"batch", {real(options.training.batch)}, {16, 128, true, true}, {.min = 1, .max = 1e6}}};
  if (!options.is_adversarial()) {
    const double usual = neural::default_options(options.kind).beta;
    knobs.push_back({"beta", {options.beta}, {usual / 100, usual * 100, true}, non_negative});
  }
  return knobs;
}

tuning::Range read_range(Settings& table, const Knob& knob) {
  tuning::Range range = knob.usual;
  for (const auto& [key, end] : {std::pair{"min", &range.min}, {"max", &range.max}}) {
    *end = range.integer
               ? static_cast<double>(table.count(key, static_cast<std::size_t>(*end),
                                                 {1, static_cast<std::size_t>(knob.allowed.max)}))
               : table.real(key, *end, knob.allowed);
  }
  range.logarithmic =
      table.choice("scale", range.logarithmic ? "log" : "linear", {"linear", "log"}) == "log";
  if (range.max < range.min)
    table.refuse("max", std::format("must be at least `min` ({})", range.min));
  if (range.logarithmic && range.min <= 0) table.refuse("min", "must be above 0 on a log scale");
  return range;
}

}  // namespace

std::vector<std::string> TuneCase::overrides(std::span<const double> values) const {
  std::map<std::string, std::vector<std::string>> texts;
  for (std::size_t j = 0; j < keys.size(); ++j)
    texts[keys[j]].push_back(std::format("{}", values[j]));
  std::vector<std::string> all;
  all.reserve(texts.size());
  for (const auto& [key, list] : texts) {
    all.push_back(std::format("generator.{}.{}={}", generator, key,
                              key == "hidden" ? '[' + listed(list) + ']' : list.front()));
  }
  return all;
}

TuneCase read_tune(Settings& table, const std::map<std::string, neural::Options>& networks,
                   std::size_t rows) {
  const auto names = std::views::keys(networks);
  TuneCase tune{.generator = table.choice("generator", "beta-vae", {names.begin(), names.end()})};
  const neural::Options& options = networks.at(tune.generator);
  tune.method = read_enum<tuning::Method>(table, "search", {"bayesian", "random", "grid"});
  tune.trials = table.count("trials", 40, {1, 2000});
  tune.parallel = table.count("parallel", 4, {1, 1024});
  tune.size =
      table.count("size", std::min<std::size_t>(rows > 0 ? rows : 500, 500), {10, 10'000'000});
  tune.folds = table.count("folds", 1, {1, 10});
  tune.by_validation_loss =
      table.choice("objective", "distance", {"distance", "validation-loss"}) != "distance";

  Settings& space = table.table("space");
  const bool all = space.keys().empty();
  for (const Knob& knob : knobs_of(options)) {
    if (!space.has(knob.key) && !all) continue;
    const tuning::Range range = read_range(space.table(knob.key), knob);
    for (const double value : knob.values) {
      tune.keys.push_back(knob.key);
      tune.ranges.push_back(range);
      tune.start.push_back(value);
    }
  }
  space.refuse_unknown_keys();
  if (tune.keys.empty()) table.refuse("space", "leaves nothing to tune");
  return tune;
}

}  // namespace ensgen::experiment
