#include "neural/product.hpp"

#include <ATen/ops/mm.h>

#ifdef ENSGEN_HAVE_ONEDNN
#include <array>
#include <map>

#include <oneapi/dnnl/dnnl.hpp>
#endif

namespace ensgen::neural {

#ifdef ENSGEN_HAVE_ONEDNN
namespace {

dnnl::memory::desc describe(const Tensor& tensor) {
  return {tensor.sizes().vec(), dnnl::memory::data_type::f32, tensor.strides().vec()};
}

/// The kernel for one combination of shapes and strides.
class Kernel {
 public:
  Kernel(const dnnl::engine& engine, const Tensor& out, const Tensor& a, const Tensor& b)
      : product_(dnnl::matmul::primitive_desc(engine, describe(a), describe(b), describe(out))),
        arguments_{{DNNL_ARG_SRC, dnnl::memory(describe(a), engine, nullptr)},
                   {DNNL_ARG_WEIGHTS, dnnl::memory(describe(b), engine, nullptr)},
                   {DNNL_ARG_DST, dnnl::memory(describe(out), engine, nullptr)}} {}

  void run(dnnl::stream& stream, const Tensor& out, const Tensor& a, const Tensor& b) {
    arguments_.at(DNNL_ARG_SRC).set_data_handle(a.data_ptr());
    arguments_.at(DNNL_ARG_WEIGHTS).set_data_handle(b.data_ptr());
    arguments_.at(DNNL_ARG_DST).set_data_handle(out.data_ptr());
    product_.execute(stream, arguments_);
    stream.wait();
  }

 private:
  dnnl::matmul product_;
  std::unordered_map<int, dnnl::memory> arguments_;
};

void multiply_with_onednn(const Tensor& out, const Tensor& a, const Tensor& b) {
  thread_local const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  thread_local dnnl::stream stream(engine);
  thread_local std::map<std::array<std::int64_t, 7>, Kernel> kernels;

  constexpr std::size_t most_kernels = 512;  // Far more than one model uses.
  if (kernels.size() > most_kernels) kernels.clear();
  const std::array shape{a.size(0),   a.size(1),   b.size(1),  a.stride(0),
                         a.stride(1), b.stride(0), b.stride(1)};
  kernels.try_emplace(shape, engine, out, a, b).first->second.run(stream, out, a, b);
}

}  // namespace
#endif

void multiply(Tensor& out, const Tensor& a, const Tensor& b) {
#ifdef ENSGEN_HAVE_ONEDNN
  if (out.is_cpu()) {
    multiply_with_onednn(out, a, b);
    return;
  }
#endif
  at::mm_out(out, a, b);
}

}  // namespace ensgen::neural
