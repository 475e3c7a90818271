#include "neural/beta_vae.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randn.h>

#include <algorithm>
#include <format>
#include <stdexcept>

#include "core/error.hpp"
#include "neural/beta_vae_model.hpp"
#include "neural/scaling.hpp"

namespace ensgen::neural {
namespace {

constexpr at::DeviceType device = at::kCPU;

void require_unit_range(const Matrix<double>& solutions) {
  constexpr double rounding = 1e-6;
  const auto [low, high] = std::ranges::minmax(solutions.values());
  if (low < -rounding || high > 1 + rounding) {
    throw InputError(std::format(
        R"(`generator.beta-vae.output = "sigmoid"` needs solutions within [0, 1], but they span [{:.4g}, {:.4g}])",
        low, high));
  }
}

class BetaVae final : public Generator {
 public:
  explicit BetaVae(BetaVaeOptions options) : options_(std::move(options)) {}

  double fit_seconds(std::size_t samples, std::size_t outputs) const override {
    return training_seconds(options_, samples, outputs);
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    return decoding_seconds(options_, samples, outputs);
  }

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    if (options_.sigmoid) require_unit_range(data.solutions);
    scaling_ = options_.sigmoid ? Scaling::identity(data.solutions.columns())
                                : Scaling::standardising(data.solutions);
    const Tensor solutions = to_tensor(scaling_.to_network(data.solutions), device);
    model_ =
        std::make_unique<BetaVaeModel>(options_, scaling_.outputs(), seed.child("weights"), device);
    model_->prepare_loss(data, scaling_);
    Record history = train(*model_, solutions, options_.training, seed, tick);
    codes_ = model_->encode(solutions).clone();
    return history;
  }

  Matrix<double> sample(std::size_t count, Seed seed) override {
    const FastMode fast;
    const auto rows = narrow<std::int64_t>(count);
    const at::Generator random = make_random(seed, device);
    Tensor latent =
        at::randn({rows, narrow<std::int64_t>(options_.latent)}, random, codes_.options());
    if (!options_.sample_prior) {
      const Tensor picks =
          at::randint(codes_.size(0), {rows}, random, codes_.options().dtype(at::kLong));
      const std::vector<Tensor> code = codes_.index_select(0, picks).chunk(2, 1);
      latent = code[0] + latent * (code[1] / 2).exp();
    }
    return scaling_.from_network(to_matrix<double>(model().decode(latent)));
  }

  Record save() const override {
    Record saved = model().parameters().save();
    nest(saved, "scaling", scaling_.save());
    saved.emplace("codes", to_matrix<double>(codes_));
    return saved;
  }

  void load(const Record& saved) override {
    scaling_ = Scaling(subrecord(saved, "scaling"));
    model_ = std::make_unique<BetaVaeModel>(options_, scaling_.outputs(), Seed(0), device);
    model_->parameters().load(saved);
    codes_ = to_tensor(field<Matrix<double>>(saved, "codes"), device);
  }

 private:
  BetaVaeModel& model() const {
    if (!model_) throw std::logic_error("the generator is neither fitted nor loaded");
    return *model_;
  }

  BetaVaeOptions options_;
  Scaling scaling_;
  std::unique_ptr<BetaVaeModel> model_;
  Tensor codes_;  // `encode` of every sample that it was fitted to
};

}  // namespace

std::unique_ptr<Generator> make_generator(const BetaVaeOptions& options) {
  return std::make_unique<BetaVae>(options);
}

}  // namespace ensgen::neural
