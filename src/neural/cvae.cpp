#include "neural/cvae.hpp"

#include <utility>

#include "core/error.hpp"
#include "neural/beta_vae_model.hpp"
#include "neural/scaling.hpp"

namespace ensgen::neural {
namespace {

constexpr at::DeviceType device = at::kCPU;

class Cvae final : public Regressor {
 public:
  explicit Cvae(BetaVaeOptions options) : options_(std::move(options)) {}

  double fit_seconds(std::size_t samples, std::size_t outputs) const override {
    return training_seconds(options_, samples, outputs);
  }

  double sample_seconds(std::size_t samples, std::size_t outputs) const override {
    return 4 * decoding_seconds(options_, samples, outputs);  // Narrow layers are less efficient.
  }

  Record fit(const Dataset& data, Seed seed, const Tick& tick) override {
    scaling_ = Scaling::standardising(data.solutions);
    build(data.parameters.columns(), seed.child("weights"));
    model_->prepare_loss(data, scaling_);
    const Matrix<double> rows = beside(scaling_.to_network(data.solutions), data.parameters);
    return train(*model_, to_tensor(rows, device), options_.training, seed, tick);
  }

  Matrix<double> predict(const Matrix<double>& parameters) override {
    const FastMode fast;
    const Matrix<double> centre(parameters.rows(), options_.latent);
    const Tensor decoded = model_->decode(to_tensor(beside(centre, parameters), device));
    return scaling_.from_network(to_matrix<double>(decoded));
  }

  Record save() const override {
    Record saved = model_->parameters().save();
    nest(saved, "scaling", scaling_.save());
    saved.emplace("conditions", narrow<std::int64_t>(conditions_));
    return saved;
  }

  void load(const Record& saved) override {
    scaling_ = Scaling(subrecord(saved, "scaling"));
    build(narrow<std::size_t>(field<std::int64_t>(saved, "conditions")), Seed(0));
    model_->parameters().load(saved);
  }

 private:
  void build(std::size_t conditions, Seed seed) {
    conditions_ = conditions;
    model_ = std::make_unique<BetaVaeModel>(options_, scaling_.outputs(), seed, device, conditions);
  }

  BetaVaeOptions options_;
  Scaling scaling_;
  std::size_t conditions_ = 0;
  std::unique_ptr<BetaVaeModel> model_;
};

}  // namespace

std::unique_ptr<Regressor> make_regressor(const CvaeOptions& options) {
  return std::make_unique<Cvae>(options.network);
}

}  // namespace ensgen::neural
