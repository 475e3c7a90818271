"""Every unconditional generator with its default settings, on the thesis's problem."""

import numpy as np
import torch

import train
from harness import one_core, show_speedup, study, verdict
from problems import CORES, Problem, fresh_seeds, rms

AUTOENCODERS = ["beta-vae", "conv-vae", "wae-gan", "wae-mmd"]
LIMITS = dict.fromkeys(AUTOENCODERS, 10) | {"gan": 20, "wgan": 20, "pca": 100}
SIZES = [100, 300, 1000]
THESIS_STEPS = 1500 * 24  # at N = 1000


def settings_of(seed: int, sizes: list[int], generators: list[str]) -> list[str]:
    table = f"sizes={sizes},datasets=4,generated=10000,repetitions=5,reference=32768"
    return [f"seed={seed}", f"study={{{table},generators={generators},w1='none'}}"]


def quality(seed: int) -> None:
    spread = rms(Problem(21, 2).truth(0)["std"])
    rows = study("quick.toml", settings_of(seed, SIZES, list(LIMITS)), CORES)[1]["errors"]
    table = {(row["generator"], row["size"]): row for row in rows}

    def slope(name: str) -> float:
        errors = [table[name, size]["mean_error"] for size in SIZES]
        return float(np.polyfit(np.log(SIZES), np.log(errors), 1)[0])

    shares = {}
    for name in ["monte-carlo", *LIMITS]:
        row = table[name, 1000]
        shares[name] = 100 * row["std_error"] / spread
        ratio = row["mean_error"] / table["monte-carlo", 1000]["mean_error"]
        print(
            f"  {name:<12} std {shares[name]:.1f}%",
            verdict(shares[name], most=LIMITS.get(name, 100)),
            f"mean {row['mean_error']:.1e}, {ratio:.2f}x the training set's",
            verdict(ratio, most=1.3) if name in AUTOENCODERS else "",
            f"as N^{slope(name):.2f}, residual {row['residual']:.2f}",
        )
    best = min(shares[name] for name in AUTOENCODERS)
    print(f"  the best autoencoder's std: {best:.1f}%", verdict(best, most=3), flush=True)


def training_seconds(cells: int) -> float:
    settings = ["study={sizes=[1000],datasets=1,reference=16,repetitions=1,w1='none'}"]
    summary = study("quick.toml", [*settings, f"problem.mesh.cells={cells}"])[1]
    return float(summary["rank_seconds"]["trainings"])


def speed(seed: int) -> None:
    errors = {}
    for case in ("quick.toml", "thesis.toml"):
        row = study(case, settings_of(seed, [1000], ["beta-vae"]), CORES)[1]["errors"][1]
        errors[case] = f"mean {row['mean_error']:.2e}, std {row['std_error']:.2e}"
    print(f"  default: {errors['quick.toml']}; the thesis's recipe: {errors['thesis.toml']}")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with one_core():
        seconds = {cells: training_seconds(cells) for cells in (21, 31, 64, 128)}
        theirs = THESIS_STEPS * train.pytorch(fused=True)
    torch.set_flush_denormal(False)
    show_speedup("default beta-vae vs the thesis's in PyTorch", seconds[21], theirs, 10)
    for cells, each in seconds.items():
        growth = each / seconds[21] / ((cells + 1) / 22) ** 2
        print(f"    {cells} cells: {each:.2f} s, {growth:.2f} of linear", verdict(growth, most=1))


def run() -> None:
    print("Generators at N = 1000, RMS over four fresh datasets and five ensembles of 10,000")
    seed = fresh_seeds(1)[0]
    quality(seed)
    speed(seed)
