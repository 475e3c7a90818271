#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>
#include <vector>

// Code that is compiled for each width of vector register, and run with the widest that the
// processor has. So one build is quick on every node of a cluster.

namespace ensgen::algebra {

inline constexpr std::size_t widest_register = 64;

template <std::size_t Bytes>
using Width = std::integral_constant<std::size_t, Bytes>;

namespace detail {

template <class T, std::size_t Bytes>
struct PackOf {
  using Type [[gnu::vector_size(Bytes), gnu::may_alias]] = T;
};

template <class T>
struct AlignedAllocator {
  using value_type = T;
  T* allocate(std::size_t count) {
    return static_cast<T*>(operator new(count * sizeof(T), std::align_val_t{widest_register}));
  }
  void deallocate(T* values, std::size_t /*count*/) {
    operator delete(values, std::align_val_t{widest_register});
  }
  bool operator==(const AlignedAllocator&) const = default;
};

#ifdef __x86_64__
template <class Body>
[[gnu::target("avx512f,avx512vl,avx512dq,fma"), gnu::flatten]] auto with_avx512(Body body) {
  return body(Width<64>());
}

template <class Body>
[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(Body body) {
  return body(Width<32>());
}
#endif

}  // namespace detail

/// A register of T, with arithmetic lane by lane. It may point into an AlignedVector.
template <class T, std::size_t Bytes>
using Pack = detail::PackOf<T, Bytes>::Type;

template <class T>
using AlignedVector = std::vector<T, detail::AlignedAllocator<T>>;

/// Calls `body(Width)` with everything that it calls inlined and compiled for that width.
template <class Body>
auto vectorised(Body body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return detail::with_avx512(body);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return detail::with_avx2(body);
  }
#endif
  return body(Width<16>());
}

// Loops whose turns do not depend on each other, for use inside `vectorised`.

template <class Body>
void each(std::size_t count, Body body) {
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (std::size_t i = 0; i < count; ++i) body(i);
}

template <class Body>
auto sum_of(std::size_t count, Body body) {
  decltype(body(0)) total = 0;
#pragma omp simd reduction(+ : total)
  for (std::size_t i = 0; i < count; ++i) total += body(i);
  return total;
}

/// At least 0.
template <class Body>
auto max_of(std::size_t count, Body body) {
  decltype(body(0)) most = 0;
#pragma omp simd reduction(max : most)
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = body(i);
    most = value > most ? value : most;
  }
  return most;
}

}  // namespace ensgen::algebra
