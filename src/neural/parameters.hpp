#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/record.hpp"
#include "neural/tensor.hpp"

namespace ensgen::neural {

/// Both tensors are views into the flat buffers of their Parameters.
struct Parameter {
  Tensor value;
  Tensor gradient;
};

/// All the weights that one optimiser moves, in one flat buffer, so that its step is one kernel.
/// Declare each, then allocate once.
class Parameters {
 public:
  /// The reference stays valid, and its tensors exist after `allocate`.
  Parameter& declare(const std::string& name, std::int64_t rows, std::int64_t columns,
                     std::int64_t fan_in);

  /// Draws each value uniformly within ±1/√fan_in, as PyTorch does. A seed gives the same values
  /// on every device.
  const Parameters& allocate(Seed seed, at::Device device);

  const Parameter& flat() const { return flat_; }
  const Parameter& at(const std::string& name) const { return entries_.at(name).parameter; }

  Record save() const;
  void load(const Record& saved);

 private:
  struct Entry {
    std::int64_t offset;
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t fan_in;
    Parameter parameter;

    Tensor part_of(const Tensor& flat) const {
      return flat.narrow(0, offset, rows * columns).view({rows, columns});
    }
  };

  std::map<std::string, Entry> entries_;
  std::int64_t size_ = 0;
  Parameter flat_;
};

/// Adam with PyTorch's defaults, and its weight decay: a term added to the gradient.
class Adam {
 public:
  Adam(const Parameters& parameters, double weight_decay, double beta1 = 0.9);

  /// The rate is a scalar on the device, so that a recorded step can follow a schedule.
  void step(const Tensor& rate);

  /// All that a step changes and the next one reads: the weights and the moments.
  std::vector<Tensor> state() const { return {flat_.value, first_moment_, second_moment_, steps_}; }

 private:
  Parameter flat_;
  double weight_decay_;
  double beta1_;
  Tensor first_moment_;
  Tensor second_moment_;
  Tensor steps_;
};

}  // namespace ensgen::neural
