#include "neural/tensor.hpp"

#include <ATen/Context.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randn.h>

#include <algorithm>
#include <stdexcept>

#include "core/error.hpp"

namespace ensgen::neural {

Tensor to_tensor(const Matrix<double>& matrix, at::Device device) {
  const Tensor host = at::empty(
      {narrow<std::int64_t>(matrix.rows()), narrow<std::int64_t>(matrix.columns())}, at::kFloat);
  std::ranges::transform(matrix.values(), host.data_ptr<float>(),
                         [](double value) { return static_cast<float>(value); });
  return host.to(device);
}

template <class T>
Matrix<T> to_matrix(const Tensor& tensor) {
  Matrix<T> matrix(tensor.size(0), tensor.size(1));
  at::from_blob(matrix.values().data(), tensor.sizes(), at::dtype<T>()).copy_(tensor);
  return matrix;
}
template Matrix<float> to_matrix(const Tensor&);
template Matrix<double> to_matrix(const Tensor&);

Bytes to_bytes(const Tensor& tensor) {
  const Tensor host = tensor.cpu().contiguous();
  return {static_cast<const char*>(host.const_data_ptr()), host.nbytes()};
}

void fill_from_bytes(const Tensor& tensor, const Bytes& bytes) {
  if (bytes.size() != tensor.nbytes()) throw std::runtime_error("a checkpoint is another model's");
  const Tensor host = at::empty(tensor.sizes(), tensor.scalar_type());
  bytes.copy(static_cast<char*>(host.mutable_data_ptr()), bytes.size());
  tensor.copy_(host);
}

at::Generator make_random(Seed seed, at::Device device) {
  at::Generator random = at::globalContext().defaultGenerator(device).clone();
  random.set_current_seed(seed.bits());
  return random;
}

Tensor normal(at::IntArrayRef sizes, const at::Generator& random, at::Device device) {
  return at::randn(sizes, random, at::device(random.device())).to(device);
}

Tensor uniform(at::IntArrayRef sizes, const at::Generator& random, at::Device device) {
  return at::rand(sizes, random, at::device(random.device())).to(device);
}

Tensor indices(std::int64_t end, std::int64_t count, const at::Generator& random,
               at::Device device) {
  return at::randint(end, {count}, random, at::dtype(at::kLong).device(random.device())).to(device);
}

Tensor& Buffer::shaped(at::IntArrayRef sizes, const Tensor& on_device_of) {
  const auto found =
      std::ranges::find_if(tensors_, [&](const Tensor& t) { return t.sizes() == sizes; });
  if (found == tensors_.end())
    return tensors_.emplace_front(at::empty(sizes, on_device_of.options()));
  tensors_.splice(tensors_.begin(), tensors_, found);
  return tensors_.front();
}

FastMode::FastMode() { at::Context::setFlushDenormal(true); }
FastMode::~FastMode() { at::Context::setFlushDenormal(false); }

}  // namespace ensgen::neural
