#include "neural/gpu.hpp"

#ifdef ENSGEN_HAVE_CUDA
#include <ATen/Context.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>

#include <map>
#endif

namespace ensgen::neural {

#ifdef ENSGEN_HAVE_CUDA
GpuSession::GpuSession(at::Device device) {
  if (!device.is_cuda()) return;
  // cuDNN's defaults sum in any order, and round its factors to ten bits.
  at::globalContext().setDeterministicCuDNN(true);
  at::globalContext().setAllowTF32CuDNN(false);
  // Always the same stream, because cuBLAS keeps a workspace for each one that it has seen.
  thread_local std::map<at::DeviceIndex, c10::cuda::CUDAStream> streams;
  c10::cuda::getCurrentCUDAStream(device.index()).synchronize();
  const auto fresh = c10::cuda::getStreamFromPool(/*isHighPriority=*/false, device.index());
  stream_.reset_stream(streams.try_emplace(device.index(), fresh).first->second);
}

GpuSession::~GpuSession() {
  const std::optional<c10::Stream> stream = stream_.current_stream();
  if (stream && cudaStreamSynchronize(c10::cuda::CUDAStream(*stream)) == cudaSuccess) {
    c10::cuda::CUDACachingAllocator::emptyCache();
  }
}

class Replay::Graph {
 public:
  explicit Graph(at::Generator random) : random_(std::move(random)) {}

  void run(const std::function<void()>& work) {
    constexpr int warm_up = 3;  // Buffers and the libraries' workspaces come to exist in these.
    if (runs_ < warm_up) {
      work();
      ++runs_;
      return;
    }
    if (runs_ == warm_up) {
      enrol(graph_);
      // MPI's threads may call CUDA meanwhile.
      graph_.capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
      work();
      graph_.capture_end();
      ++runs_;
    }
    graph_.replay();
  }

 private:
  /// Newer versions of LibTorch find the generators themselves.
  void enrol(auto& graph) const {
    if constexpr (requires { graph.register_generator_state(random_); }) {
      graph.register_generator_state(random_);
    }
  }

  at::Generator random_;
  at::cuda::CUDAGraph graph_;
  int runs_ = 0;
};
#else
GpuSession::GpuSession(at::Device /*device*/) {}
GpuSession::~GpuSession() = default;

class Replay::Graph {
 public:
  explicit Graph(const at::Generator& /*random*/) {}
  static void run(const std::function<void()>& work) { work(); }
};
#endif

Replay::Replay(std::function<void()> work, const at::Generator& random) : work_(std::move(work)) {
  if (random.defined() && random.device().is_cuda()) graph_ = std::make_unique<Graph>(random);
}

Replay::~Replay() = default;

void Replay::operator()() {
  graph_ ? graph_->run(work_) : work_();  // NOLINT(*-static-accessed-through-instance)
}

}  // namespace ensgen::neural
