#include "neural/parameters.hpp"

#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>
#include <stdexcept>

namespace ensgen::neural {

Parameter& Parameters::declare(const std::string& name, std::int64_t rows, std::int64_t columns,
                               std::int64_t fan_in) {
  const auto [entry, is_new] = entries_.emplace(name, Entry{size_, rows, columns, fan_in});
  if (!is_new) throw std::logic_error("two parameters are named " + name);
  constexpr std::int64_t cache_line = 16;
  size_ += (rows * columns + cache_line - 1) / cache_line * cache_line;
  return entry->second.parameter;
}

const Parameters& Parameters::allocate(Seed seed, at::Device device) {
  flat_.value = at::zeros({size_}, at::dtype(at::kFloat).device(device));
  flat_.gradient = at::zeros_like(flat_.value);
  for (auto& [name, entry] : entries_) {
    entry.parameter = {entry.part_of(flat_.value), entry.part_of(flat_.gradient)};
    const double bound = 1 / std::sqrt(to_real(entry.fan_in));
    entry.parameter.value.copy_(
        at::zeros({entry.rows, entry.columns})
            .uniform_(-bound, bound, make_random(seed.child(name), at::kCPU)));
  }
  return *this;
}

Record Parameters::save() const {
  Record saved;
  for (const auto& [name, entry] : entries_) {
    saved.emplace(name, to_matrix<float>(entry.parameter.value));
  }
  return saved;
}

void Parameters::load(const Record& saved) {
  for (const auto& [name, entry] : entries_) {
    const std::span<const float> values = field<Matrix<float>>(saved, name).values();
    entry.parameter.value.copy_(
        at::tensor(at::ArrayRef(values.data(), values.size())).view({entry.rows, entry.columns}));
  }
}

Adam::Adam(const Parameters& parameters, double weight_decay, double beta1)
    : flat_(parameters.flat()),
      weight_decay_(weight_decay),
      beta1_(beta1),
      first_moment_(at::zeros_like(flat_.value)),
      second_moment_(at::zeros_like(flat_.value)),
      steps_(at::zeros({}, flat_.value.options())) {}

void Adam::step(const Tensor& rate) {
  steps_.add_(1);
  at::_fused_adam_({flat_.value}, {flat_.gradient}, {first_moment_}, {second_moment_}, {}, {steps_},
                   rate, beta1_, /*beta2=*/0.999, weight_decay_, /*eps=*/1e-8,
                   /*amsgrad=*/false, /*maximize=*/false);
}

}  // namespace ensgen::neural
