#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/text.hpp"
#include "execution/setup.hpp"

namespace ensgen::testing {

/// A function as a model with named outputs, which counts its solves.
class FunctionModel final : public Model {
 public:
  using Function = std::function<std::vector<double>(std::span<const double>)>;

  FunctionModel(std::size_t count, Function function)
      : places_(count, 0), function_(std::move(function)) {}

  Matrix<double> evaluate(const Matrix<double>& parameters,
                          const Evaluation& /*evaluation*/) override {
    Matrix<double> values(parameters.rows(), outputs());
    for (std::size_t i = 0; i < values.rows(); ++i, ++solves)
      values.set_row(i, function_(parameters.row(i)));
    return values;
  }

  double solve_seconds() const override { return 1e-6; }
  const Matrix<double>& coordinates() const override { return places_; }
  OutputNames names() const override { return {"f", places_.rows()}; }

  std::size_t solves = 0;

 private:
  Matrix<double> places_;
  Function function_;
};

/// With two parameters of one law.
inline execution::Setup setup_of(std::shared_ptr<Model> model,
                                 const sampling::Distribution& law = sampling::uniform(1, 2)) {
  execution::Setup setup{.model = std::move(model)};
  for (const std::string& name : numbered("p", 2)) setup.inputs.add(name, law);
  return setup;
}

/// Two layers in series with the conductivities p1 and p2: the value between them, and the flux.
inline std::shared_ptr<FunctionModel> layers() {
  return std::make_shared<FunctionModel>(2, [](std::span<const double> p) {
    return std::vector{p[0] / (p[0] + p[1]), 2 * p[0] * p[1] / (p[0] + p[1])};
  });
}

}  // namespace ensgen::testing
