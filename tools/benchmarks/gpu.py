"""The thesis's 40 trainings on a GPU, against PyTorch. Start it through tools/check-gpu."""

import subprocess
import sys
import time
from collections.abc import Callable

import torch

from train import BATCH, NODES, Thesis

SIZES = range(100, 1001, 100)
DATASETS = 4
WARM_UP = 3


def replayed(
    step: Callable[[torch.Tensor], torch.Tensor],
) -> Callable[[torch.Tensor], torch.Tensor]:
    """Records a CUDA graph for each size of batch, after a few eager steps."""
    runs: dict[int, int] = {}
    graphs: dict[int, tuple[torch.cuda.CUDAGraph, torch.Tensor, torch.Tensor]] = {}

    def run(batch: torch.Tensor) -> torch.Tensor:
        size = len(batch)
        runs[size] = runs.get(size, 0) + 1
        if runs[size] <= WARM_UP:
            return step(batch)
        if size not in graphs:
            graph, given = torch.cuda.CUDAGraph(), batch.clone()
            graph.capture_begin()
            graphs[size] = graph, given, step(given)
            graph.capture_end()
        graph, given, loss = graphs[size]
        given.copy_(batch)
        graph.replay()
        return loss

    return run


def fit(samples: int, epochs: int, graphs: bool) -> None:
    """As ensgen does: shuffled batches, and the losses of both sets after each epoch."""
    model = Thesis("cuda", fused=True, capturable=graphs)
    step = replayed(model.step) if graphs else model.step
    unseen, seen = torch.rand(samples, NODES, device="cuda").tensor_split([samples // 10])
    for _ in range(epochs):
        total = torch.zeros((), device="cuda")
        for batch in seen[torch.randperm(len(seen), device="cuda")].split(BATCH):
            total += step(batch)
        with torch.no_grad():
            model.eval()
            torch.stack([total, model(unseen)]).cpu()
            model.train()


def pytorch(epochs: int, graphs: bool) -> float:
    with torch.cuda.stream(torch.cuda.Stream()):
        fit(SIZES[0], 5, graphs)
        start = time.perf_counter()
        for samples in [*SIZES] * DATASETS:
            fit(samples, epochs, graphs)
        return time.perf_counter() - start


def main(program: str, epochs: str) -> None:
    def ours(device: str) -> float:
        return float(subprocess.check_output([program, device, str(DATASETS * len(SIZES)), epochs]))

    print(f"The thesis's 40 models, {epochs} epochs each, on {torch.cuda.get_device_name()}")
    on_gpu = ours("cuda:0")
    for name, seconds in {
        "ensgen": on_gpu,
        "PyTorch, fused Adam, CUDA graphs": pytorch(int(epochs), graphs=True),
        "PyTorch, fused Adam, eager": pytorch(int(epochs), graphs=False),
        "ensgen on one CPU core": ours("cpu"),
    }.items():
        print(f"  {name:<36}{seconds:>8.2f} s{seconds / on_gpu:>7.2f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
