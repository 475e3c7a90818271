#pragma once

#include "neural/tensor.hpp"

namespace ensgen::neural {

/// out = a b. `out` is contiguous and has its shape already; a and b may be transposed views.
///
/// On the CPU this calls oneDNN where the build found it. Its kernels are made for each shape and
/// use AVX-512 on any maker's processor, which makes small batches faster than with `at::mm`.
void multiply(Tensor& out, const Tensor& a, const Tensor& b);

}  // namespace ensgen::neural
