#include "neural/training.hpp"

#include <ATen/ops/index_select.h>
#include <ATen/ops/randperm.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/error.hpp"

namespace ensgen::neural {
namespace {

class History {
 public:
  explicit History(std::vector<std::string> names) : names_(std::move(names)) {}

  /// Waits for the device. Returns whether all the losses are finite.
  bool add(const std::string& group, const Tensor& losses) {
    const Matrix<double> values = to_matrix<double>(losses.view({1, -1}));
    for (std::size_t i = 0; i < names_.size(); ++i) {
      series_[group + '/' + names_[i]].push_back(values(0, i));
    }
    return std::ranges::all_of(values.values(), [](double value) { return std::isfinite(value); });
  }

  Record record() const { return {series_.begin(), series_.end()}; }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::vector<double>> series_;
};

double rate_at(const TrainingOptions& options, double fraction) {
  const double factor = options.anneal ? (1 + std::cos(std::numbers::pi * fraction)) / 2 : 1;
  return factor * options.learning_rate;
}

}  // namespace

Record train(Model& model, const Tensor& data, const TrainingOptions& options, Seed seed,
             const Tick& tick) {
  const FastMode fast;
  const std::int64_t rows = data.size(0);
  const std::int64_t held_out = std::min<std::int64_t>(
      std::llround(options.validation * static_cast<double>(rows)), rows - 1);
  const std::int64_t used = rows - held_out;
  const auto batch_size = narrow<std::int64_t>(options.batch);
  const at::Generator random = make_random(seed.child("training"), data.device());
  const at::Generator validation_random = make_random(seed.child("validation"), data.device());

  History history(model.loss_names());
  Buffer batch;
  const Tensor losses = at::zeros({std::ssize(model.loss_names())}, data.options());
  for (std::size_t epoch = 0; epoch < options.epochs; ++epoch) {
    const Tensor order = at::randperm(used, random, data.options().dtype(at::kLong));
    losses.zero_();
    for (std::int64_t first = 0; first < used; first += batch_size) {
      const std::int64_t size = std::min(batch_size, used - first);
      const double fraction =
          (static_cast<double>(epoch) + static_cast<double>(first) / static_cast<double>(used)) /
          static_cast<double>(options.epochs);
      tick(fraction);
      at::index_select_out(batch.shaped({size, data.size(1)}, data), data, 0,
                           order.narrow(0, first, size));
      losses.add_(model.step(batch.get(), rate_at(options, fraction), random),
                  static_cast<double>(size) / static_cast<double>(used));
    }
    const bool finite = history.add("training", losses);
    if (held_out > 0) {
      history.add("validation", model.evaluate(data.narrow(0, used, held_out), validation_random));
    }
    if (!finite) break;
  }
  return history.record();
}

}  // namespace ensgen::neural
