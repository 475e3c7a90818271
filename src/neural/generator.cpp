// A model as a Generator or a Regressor: scaling, training, sampling and saving.

#include <ATen/TensorOperators.h>
#include <c10/core/DeviceGuard.h>

#include <algorithm>
#include <format>
#include <stdexcept>

#include "core/error.hpp"
#include "neural/module.hpp"
#include "neural/scaling.hpp"
#include "neural/training.hpp"

namespace ensgen::neural {
namespace {

/// `Interface` is the kind of Learner.
template <class Interface>
class Trained : public Interface {
 public:
  Trained(Options options, const Setting& setting)
      : options_(std::move(options)), setting_(setting) {}

  double fit_seconds(std::size_t samples, std::size_t outputs) const override {
    const std::size_t steps = (samples + options_.training.batch - 1) / options_.training.batch;
    // Each step has a fixed cost and an optimiser pass over the weights. Each sample passes through
    // the encoder and the decoder three times: once forward, and twice for gradients.
    const double epoch = to_real(steps) * (1e-4 + 7e-10 * weights(outputs)) +
                         6e-11 * to_real(samples) * weights(outputs);
    const std::size_t transports = options_.loss == Reconstruction::w1 ? samples : 0;
    return (epoch + 3e-7 * to_real(transports * outputs)) *
           to_real(options_.training.epochs * options_.critic_steps);
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    return to_real(samples) * (3e-7 + 1e-11 * weights(outputs));
  }

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    const auto [lowest, highest] = std::ranges::minmax(data.solutions.values());
    options_.require_range(lowest, highest);
    scaling_ = options_.sigmoid ? Scaling::identity(data.solutions.columns())
                                : Scaling::standardising(data.solutions, options_.is_adversarial());
    conditions_ = options_.kind == Kind::cvae ? data.parameters.columns() : 0;
    const at::Device device =
        setting_.gpu ? at::Device(at::kCUDA, narrow<at::DeviceIndex>(*setting_.gpu)) : at::kCPU;
    const c10::DeviceGuard current(device);

    Task task = plain_task();
    task.seed = seed.child("weights");
    task.device = device;
    if (options_.uses_transport()) {
      task.transport =
          scaling_.for_network(data.transport_loss(options_.mass_weight, options_.w1_tolerance));
    }
    if (options_.residual_weight > 0) {
      task.unsolved = data.unsolved(seed.child("unsolved"));
      task.unsolved.residual = scaling_.for_network(task.unsolved.residual, Target::label);
    }
    model_ = make_model(options_, task);
    Matrix<double> rows = scaling_.to_network(data.solutions);
    if (conditions_ > 0) rows = beside(rows, data.parameters);
    const Tensor all = to_tensor(rows, device);
    Record history = train(*model_, all, options_.training, seed, tick);

    const Tensor codes = conditions_ > 0 ? Tensor() : model_->encode(all);
    codes_ = codes.defined() ? to_matrix<double>(codes) : Matrix<double>();
    load(save());
    return history;
  }

  Record save() const override {
    Record saved = model().parameters().save();
    nest(saved, "scaling", scaling_.save());
    if (codes_.rows() > 0) saved.emplace("codes", codes_);
    if (conditions_ > 0) saved.emplace("conditions", narrow<std::int64_t>(conditions_));
    return saved;
  }

  void load(const Record& saved) override {
    scaling_ = Scaling(subrecord(saved, "scaling"));
    codes_ = saved.contains("codes") ? field<Matrix<double>>(saved, "codes") : Matrix<double>();
    conditions_ = saved.contains("conditions") ? field<std::int64_t>(saved, "conditions") : 0;
    model_ = make_model(options_, plain_task());
    model_->parameters().load(saved);
  }

 protected:
  const Options& options() const { return options_; }

  /// `encode` of every sample that it was fitted to, if it has an encoder.
  const Matrix<double>& codes() const { return codes_; }

  Matrix<double> decoded(const Tensor& latent) const {
    const FastMode fast;
    return scaling_.from_network(to_matrix<double>(model().decode(latent)));
  }

  void shift(std::span<const double> change) { scaling_.shift(change); }

  Tensor encoded(const Matrix<double>& solutions) const {
    return model().encode(to_tensor(scaling_.to_network(solutions), at::kCPU));
  }

 private:
  Model& model() const {
    if (!model_) throw std::logic_error("the generator is neither fitted nor loaded");
    return *model_;
  }

  Task plain_task() const {
    return {.outputs = scaling_.outputs(), .conditions = conditions_, .side = setting_.side};
  }

  /// Of the decoder; for convolutions, its multiplications.
  double weights(std::size_t outputs) const {
    std::size_t count = 0;
    std::size_t width = outputs;
    for (const std::size_t next : options_.hidden) count += std::exchange(width, next) * next;
    return to_real(count + width * options_.latent) * (options_.kind == Kind::conv_vae ? 100 : 1);
  }

  Options options_;
  Setting setting_;
  Scaling scaling_;
  std::size_t conditions_ = 0;
  std::unique_ptr<Model> model_;
  Matrix<double> codes_;
};

class NeuralGenerator final : public Trained<LatentGenerator> {
 public:
  using Trained::Trained;

  std::size_t latent_size() const override { return options().latent; }

  /// Stochastic gradient steps leave the output bias slightly off its optimum, which would show in
  /// the mean of a large ensemble. So the output is shifted afterwards, to give samples from the
  /// aggregate posterior the training set's mean.
  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    Record history = Trained::fit(data, seed, tick);
    if (!draws_at_codes() || options().sigmoid) return history;
    const std::size_t passes = 1 + 4096 / codes().rows();
    const Tensor all = to_tensor(codes(), at::kCPU);
    const at::Generator random = make_random(seed.child("bias"), at::kCPU);
    Matrix<double> errors(0, data.solutions.columns());
    for (std::size_t pass = 0; pass < passes; ++pass) {
      const Tensor noise = normal({all.size(0), all.size(1) / 2}, random, at::kCPU);
      Matrix<double> error = plus(data.solutions, -1, decoded(around(all, noise)));
      errors.append_rows({1, errors.columns(), centre(error)});
    }
    shift(centre(errors));
    return history;
  }

  Matrix<double> sample(std::size_t count, Seed seed) override {
    const auto rows = narrow<std::int64_t>(count);
    const at::Generator random = make_random(seed, at::kCPU);
    Tensor latent = normal({rows, narrow<std::int64_t>(latent_size())}, random, at::kCPU);
    if (draws_at_codes()) {
      const Tensor picks = indices(narrow<std::int64_t>(codes().rows()), rows, random, at::kCPU);
      latent = around(to_tensor(codes(), at::kCPU).index_select(0, picks), latent);
    }
    return decoded(latent);
  }

  Matrix<double> decode(const Matrix<double>& latent) override {
    return decoded(to_tensor(latent, at::kCPU));
  }

  std::optional<Matrix<double>> encode(const Matrix<double>& solutions) override {
    const Tensor code = encoded(solutions);
    if (!code.defined()) return std::nullopt;
    return to_matrix<double>(code.chunk(2, 1).front());
  }

 private:
  bool draws_at_codes() const { return !options().sample_prior && codes().rows() > 0; }

  static Tensor around(const Tensor& codes, const Tensor& noise) {
    const std::vector<Tensor> code = codes.chunk(2, 1);
    return code[0] + noise * (code[1] / 2).exp();
  }
};

class NeuralRegressor final : public Trained<Regressor> {
 public:
  using Trained::Trained;

  Matrix<double> predict(const Matrix<double>& parameters) override {
    const Matrix<double> centre(parameters.rows(), options().latent);
    return decoded(to_tensor(beside(centre, parameters), at::kCPU));
  }
};

}  // namespace

std::unique_ptr<LatentGenerator> make_generator(const Options& options, const Setting& setting) {
  return std::make_unique<NeuralGenerator>(options, setting);
}

std::unique_ptr<Regressor> make_regressor(const Options& options, const Setting& setting) {
  return std::make_unique<NeuralRegressor>(options, setting);
}

}  // namespace ensgen::neural
