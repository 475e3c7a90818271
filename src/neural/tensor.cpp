#include "neural/tensor.hpp"

#include <ATen/Context.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>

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

at::Generator make_random(Seed seed, at::Device device) {
  at::Generator random = at::globalContext().defaultGenerator(device).clone();
  random.set_current_seed(seed.bits());
  return random;
}

Tensor& Buffer::shaped(at::IntArrayRef sizes, const Tensor& on_device_of) {
  if (!tensor_.defined()) tensor_ = at::empty(sizes, on_device_of.options());
  if (tensor_.sizes() != sizes) tensor_.resize_(sizes);
  return tensor_;
}

FastMode::FastMode() { at::Context::setFlushDenormal(true); }
FastMode::~FastMode() { at::Context::setFlushDenormal(false); }

}  // namespace ensgen::neural
