#include "neural/training.hpp"

#include <ATen/ops/full.h>
#include <ATen/ops/index_select.h>
#include <ATen/ops/randperm.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/format.hpp"
#include "neural/gpu.hpp"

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

  void load(const Record& saved) {
    for (const auto& [name, values] : saved) series_[name] = std::get<std::vector<double>>(values);
  }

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

  Record save() const {
    if (!kept_.defined()) return {};
    return {
        {"weights", to_bytes(kept_)}, {"loss", loss_}, {"waited", narrow<std::int64_t>(waited_)}};
  }

  void load(const Record& saved) {
    if (saved.empty()) return;
    kept_ = weights_.clone();
    fill_from_bytes(kept_, field<Bytes>(saved, "weights"));
    loss_ = field<double>(saved, "loss");
    waited_ = field<std::int64_t>(saved, "waited");
  }

 private:
  Tensor weights_;
  std::size_t patience_;
  Tensor kept_;
  double loss_ = 0;
  std::size_t waited_ = 0;
};

/// All that a training carries from one step to the next.
struct State {
  std::vector<Tensor> tensors;
  std::vector<at::Generator> streams;
  Best best;
  History history;
  std::int64_t steps = 0;

  Record save() const {
    Record saved{{"steps", steps}};
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      saved.emplace(formatted("tensor/{}", i), to_bytes(tensors[i]));
    }
    for (std::size_t i = 0; i < streams.size(); ++i) {
      saved.emplace(formatted("stream/{}", i), to_bytes(streams[i].get_state()));
    }
    nest(saved, "best", best.save());
    nest(saved, "history", history.record());
    return saved;
  }

  void load(const Record& saved) {
    if (saved.empty()) return;
    steps = field<std::int64_t>(saved, "steps");
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      fill_from_bytes(tensors[i], field<Bytes>(saved, formatted("tensor/{}", i)));
    }
    for (std::size_t i = 0; i < streams.size(); ++i) {
      const Tensor position = streams[i].get_state();
      fill_from_bytes(position, field<Bytes>(saved, formatted("stream/{}", i)));
      streams[i].set_state(position);
    }
    best.load(subrecord(saved, "best"));
    history.load(subrecord(saved, "history"));
  }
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
  const GpuSession session(data.device());
  const std::int64_t rows = data.size(0);
  const std::int64_t held_out =
      std::min<std::int64_t>(std::llround(options.validation * to_real(rows)), rows - 1);
  const std::int64_t used = rows - held_out;
  const auto batch_size = narrow<std::int64_t>(options.batch);
  const at::Generator random = make_random(seed.child("training"), data.device());
  const at::Generator validation_random = make_random(seed.child("validation"), data.device());

  Buffer batch;
  const Tensor rate = rate_on(data.device(), 0);
  const Tensor losses = at::zeros({std::ssize(model.loss_names())}, data.options());
  const auto step = [&] {
    losses.add_(model.step(batch.get(), rate, random),
                to_real(batch.get().size(0)) / to_real(used));
  };
  // An epoch's last batch may be shorter.
  Replay full_step(step, model.stays_on_device() ? random : at::Generator());
  Replay last_step(step, model.stays_on_device() ? random : at::Generator());

  Tensor order = at::zeros({used}, data.options().dtype(at::kLong));
  State state{.tensors = {order, losses},
              .streams = {random, validation_random},
              .best = Best(model.parameters().flat().value, options.patience)};
  for (const Adam* optimiser : model.optimisers()) extend(state.tensors, optimiser->state());
  // A GPU's random stream cannot go on on a CPU.
  const std::string name = formatted("training {} {}", seed.bits(), data.is_cpu() ? "cpu" : "gpu");
  state.load(tick.resumed(name));
  const Tick::Snapshot snapshot = [&] { return state.save(); };

  const std::int64_t steps_an_epoch = (used + batch_size - 1) / batch_size;
  while (std::cmp_less(state.steps / steps_an_epoch, options.epochs)) {
    const std::int64_t epoch = state.steps / steps_an_epoch;
    const std::int64_t first = state.steps % steps_an_epoch * batch_size;
    const std::int64_t size = std::min(batch_size, used - first);
    const double fraction =
        (to_real(epoch) + to_real(first) / to_real(used)) / to_real(options.epochs);
    tick(fraction, name, snapshot);
    if (first == 0) {
      at::randperm_out(order, used, random);
      losses.zero_();
    }
    rate.fill_(rate_at(options, fraction));
    at::index_select_out(batch.shaped({size, data.size(1)}, data), data, 0,
                         order.narrow(0, first, size));
    (size == batch_size ? full_step : last_step)();
    if (++state.steps % steps_an_epoch != 0) continue;

    if (std::isnan(state.history.add("training", model.loss_names(), losses))) {
      model.parameters().flat().value.fill_(NAN);
      return state.history.record();
    }
    if (held_out == 0) continue;
    const Tensor unseen = model.evaluate(data.narrow(0, used, held_out), validation_random);
    const double loss = state.history.add("validation", model.validation_names(), unseen);
    if (!state.best.observe(std::isnan(loss) ? INFINITY : loss)) break;
  }
  state.best.restore();
  return state.history.record();
}

}  // namespace ensgen::neural
