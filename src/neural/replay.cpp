#include "neural/replay.hpp"

#ifdef ENSGEN_HAVE_CUDA
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDAGuard.h>
#endif

namespace ensgen::neural {

#ifdef ENSGEN_HAVE_CUDA
/// Graphs cannot be recorded on the default stream. So while this lives, all the thread's work is
/// on a stream of its own, and in order.
class Replay::Graph {
 public:
  explicit Graph(const at::Generator& random) : random_(random), guard_(side_stream(random)) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { cudaStreamSynchronize(guard_.current_stream()); }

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

  static c10::cuda::CUDAStream side_stream(const at::Generator& random) {
    c10::cuda::getCurrentCUDAStream(random.device().index()).synchronize();
    return c10::cuda::getStreamFromPool(/*isHighPriority=*/false, random.device().index());
  }

  at::Generator random_;
  c10::cuda::CUDAStreamGuard guard_;
  at::cuda::CUDAGraph graph_;
  int runs_ = 0;
};
#else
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
