#include "neural/training.hpp"

#include <ATen/ops/full.h>
#include <ATen/ops/index_select.h>
#include <ATen/ops/randperm.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/error.hpp"
#include "neural/replay.hpp"

namespace ensgen::neural {
namespace {

class History {
 public:
  /// Waits for the device. Returns the first loss, or NaN unless all are finite.
  double add(const std::string& group, const std::vector<std::string>& names,
             const Tensor& losses) {
    const Matrix<double> values = to_matrix<double>(losses.view({1, -1}));
    for (std::size_t i = 0; i < names.size(); ++i) {
      series_[group + '/' + names[i]].push_back(values(0, i));
    }
    const auto is_finite = [](double value) { return std::isfinite(value); };
    return std::ranges::all_of(values.values(), is_finite) ? values(0, 0) : NAN;
  }

  Record record() const { return {series_.begin(), series_.end()}; }

 private:
  std::map<std::string, std::vector<double>> series_;
};

/// Keeps the weights of the least validation loss.
class Best {
 public:
  Best(Tensor weights, std::size_t patience) : weights_(std::move(weights)), patience_(patience) {}

  /// Returns whether to go on.
  bool observe(double loss) {
    if (patience_ == 0) return true;
    if (kept_.defined() && loss >= loss_) return ++waited_ < patience_;
    kept_ = weights_.clone();
    loss_ = loss;
    waited_ = 0;
    return true;
  }

  void restore() const {
    if (kept_.defined()) weights_.copy_(kept_);
  }

 private:
  Tensor weights_;
  std::size_t patience_;
  Tensor kept_;
  double loss_ = 0;
  std::size_t waited_ = 0;
};

double rate_at(const TrainingOptions& options, double fraction) {
  const double factor = options.anneal ? (1 + std::cos(std::numbers::pi * fraction)) / 2 : 1;
  return factor * options.learning_rate;
}

}  // namespace

Tensor rate_on(at::Device device, double rate) {
  return at::full({}, rate, at::dtype(device.is_cpu() ? at::kDouble : at::kFloat).device(device));
}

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

  Buffer batch;
  const Tensor rate = rate_on(data.device(), 0);
  const Tensor losses = at::zeros({std::ssize(model.loss_names())}, data.options());
  const auto step = [&] {
    losses.add_(model.step(batch.get(), rate, random),
                static_cast<double>(batch.get().size(0)) / static_cast<double>(used));
  };
  // An epoch's last batch may be shorter.
  Replay full_step(step, model.stays_on_device() ? random : at::Generator());
  Replay last_step(step, model.stays_on_device() ? random : at::Generator());

  History history;
  Best best(model.parameters().flat().value, options.patience);
  for (std::size_t epoch = 0; epoch < options.epochs; ++epoch) {
    const Tensor order = at::randperm(used, random, data.options().dtype(at::kLong));
    losses.zero_();
    for (std::int64_t first = 0; first < used; first += batch_size) {
      const std::int64_t size = std::min(batch_size, used - first);
      const double fraction =
          (static_cast<double>(epoch) + static_cast<double>(first) / static_cast<double>(used)) /
          static_cast<double>(options.epochs);
      tick(fraction);
      rate.fill_(rate_at(options, fraction));
      at::index_select_out(batch.shaped({size, data.size(1)}, data), data, 0,
                           order.narrow(0, first, size));
      (size == batch_size ? full_step : last_step)();
    }
    if (std::isnan(history.add("training", model.loss_names(), losses))) {
      model.parameters().flat().value.fill_(NAN);
      return history.record();
    }
    if (held_out == 0) continue;
    const Tensor unseen = model.evaluate(data.narrow(0, used, held_out), validation_random);
    const double loss = history.add("validation", model.validation_names(), unseen);
    if (!best.observe(std::isnan(loss) ? INFINITY : loss)) break;
  }
  best.restore();
  return history.record();
}

}  // namespace ensgen::neural
