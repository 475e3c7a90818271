#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/Tensor.h>

#include <list>

#include "core/bytes.hpp"
#include "core/matrix.hpp"
#include "core/seed.hpp"

namespace ensgen::neural {

/// Every tensor here is float32 and outside autograd, with a row for each sample.
using Tensor = at::Tensor;

Tensor to_tensor(const Matrix<double>& matrix, at::Device device);

/// T is float or double.
template <class T>
Matrix<T> to_matrix(const Tensor& tensor);

/// The elements of a tensor of any type, and back into one of the same type and size.
Bytes to_bytes(const Tensor& tensor);
void fill_from_bytes(const Tensor& tensor, const Bytes& bytes);

/// A random stream of its own, so that nothing depends on LibTorch's global one.
at::Generator make_random(Seed seed, at::Device device);

// These draw on the device of `random`, and move the result if that is another.
Tensor normal(at::IntArrayRef sizes, const at::Generator& random, at::Device device);
Tensor uniform(at::IntArrayRef sizes, const at::Generator& random, at::Device device);
Tensor indices(std::int64_t end, std::int64_t count, const at::Generator& random,
               at::Device device);

/// Memory that is allocated at the first step and reused by the later ones. Each shape has its own,
/// which never moves, because a recorded CUDA graph holds its address.
class Buffer {
 public:
  /// Its values are unspecified.
  Tensor& shaped(at::IntArrayRef sizes, const Tensor& on_device_of);
  Tensor& like(const Tensor& other) { return shaped(other.sizes(), other); }
  Tensor& get() { return tensors_.front(); }

 private:
  std::list<Tensor> tensors_;  // the last used first
};

/// While it lives, this thread skips autograd's bookkeeping and rounds subnormal numbers to zero.
/// Decaying weights and moments reach them, and many processors then run many times slower.
class FastMode {
 public:
  FastMode();
  FastMode(const FastMode&) = delete;
  FastMode& operator=(const FastMode&) = delete;
  ~FastMode();

 private:
  at::AutoDispatchBelowADInplaceOrView below_autograd_;
};

}  // namespace ensgen::neural
