#pragma once

#include <c10/core/StreamGuard.h>

#include <functional>
#include <memory>

#include "neural/tensor.hpp"

namespace ensgen::neural {

/// While it lives, the thread's work on a GPU gives the same bits in every run, and is on a stream
/// where graphs can be recorded. At its end, the memory that is no longer used goes back to the
/// driver. On the CPU it does nothing.
class GpuSession {
 public:
  explicit GpuSession(at::Device device);
  GpuSession(const GpuSession&) = delete;
  GpuSession& operator=(const GpuSession&) = delete;
  ~GpuSession();

 private:
  c10::OptionalStreamGuard stream_;
};

/// Runs the same work over and over. A small model's step is a hundred tiny kernels, and launching
/// them takes far longer than they do. So on a GPU, within a GpuSession, the work is recorded as a
/// CUDA graph after a few runs, and then launched whole. On the CPU it is simply called.
///
/// The work must never wait for the device, and must find its inputs in the same memory each time.
class Replay {
 public:
  /// The work draws from `random` alone, and runs on its device.
  Replay(std::function<void()> work, const at::Generator& random);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay();

  void operator()();

 private:
  class Graph;
  std::function<void()> work_;
  std::unique_ptr<Graph> graph_;
};

}  // namespace ensgen::neural
