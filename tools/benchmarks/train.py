"""A training step of the thesis's β-VAE, against PyTorch eager."""

from functools import partial

import torch
from torch import nn

from harness import one_core, seconds_per_call, show_speedup, side_by_side, study

NODES, HIDDEN, LATENT, BATCH = 484, (266, 348), 60, 39
BATCHES, EPOCHS = 20, 50


def perceptron(inputs: int, first: int, second: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, first),
        nn.ReLU(inplace=True),
        nn.Dropout(0.25),
        nn.Linear(first, second),
        nn.ReLU(inplace=True),
        nn.Linear(second, outputs),
    )


class Thesis(nn.Module):  # type: ignore[misc]
    """The network, its loss and its optimiser."""

    def __init__(self, device: str, **adam: bool | None) -> None:
        super().__init__()
        self.encoder = perceptron(NODES, HIDDEN[0], HIDDEN[1], 2 * LATENT).to(device)
        self.decoder = perceptron(LATENT, HIDDEN[1], HIDDEN[0], NODES).to(device)
        self.adam = torch.optim.Adam(self.parameters(), lr=10**-2.14, weight_decay=1e-5, **adam)

    def forward(self, u: torch.Tensor) -> torch.Tensor:
        mean, log_variance = self.encoder(u).chunk(2, dim=1)
        z = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        ssmd = (u - self.decoder(z).sigmoid()).mean(0).square().sum()
        kl = (mean.square() + log_variance.exp() - log_variance - 1).sum() / (2 * len(u))
        return ssmd + 82.89 * kl

    def step(self, u: torch.Tensor) -> torch.Tensor:
        loss = self.forward(u)
        self.adam.zero_grad()
        loss.backward()
        self.adam.step()
        return loss.detach()


def pytorch(fused: bool) -> float:
    model = Thesis("cpu", fused=fused or None)
    batches = torch.rand(BATCHES, BATCH, NODES)

    def step(index: int) -> None:
        model.step(batches[index % BATCHES])

    seconds_per_call(step, BATCHES)
    return seconds_per_call(step, BATCHES * EPOCHS // 2)


def ours() -> float:
    """The whole training of a study, with its set-up, shuffling and saving, over its steps."""
    settings = [
        f"study.sizes=[{BATCHES * BATCH}]",
        "study.datasets=1",
        "study.reference=16",
        "study.repetitions=1",
        "generator.beta-vae.validation=0",
        f"generator.beta-vae.epochs={EPOCHS}",
    ]
    _, summary = study("thesis.toml", settings)
    return float(summary["rank_seconds"]["trainings"]) / (BATCHES * EPOCHS)


def run() -> None:
    print("One training step of the thesis's network on one core: ensgen vs PyTorch eager")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with one_core():
        step, default, fused = side_by_side(ours, partial(pytorch, False), partial(pytorch, True))
    torch.set_flush_denormal(False)
    show_speedup("default Adam", step, default, 2)
    show_speedup("fused Adam", step, fused, 1.5)
