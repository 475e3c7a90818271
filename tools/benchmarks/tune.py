"""The search against Optuna's default sampler, and tuned models against untuned ones."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import optuna

from harness import JOBS, ensgen, verdict
from problems import CORES, fresh_seeds

TRIALS, SEEDS = 60, 20

STEEPNESS = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def branin(trial: optuna.Trial) -> float:
    x, y = trial.suggest_float("x", -5, 10), trial.suggest_float("y", 0, 15)
    valley = (y - 5.1 / (4 * np.pi**2) * x**2 + 5 / np.pi * x - 6) ** 2
    return float(valley + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x) + 10 - 5 / (4 * np.pi))


def hartmann(trial: optuna.Trial) -> float:
    x = np.array([trial.suggest_float(f"x{j}", 0, 1) for j in range(6)])
    wells = np.exp(-(STEEPNESS * (x - CENTRES) ** 2).sum(1))
    return float(3.32237 - wells @ [1, 1.2, 3, 3.2])


def by_optuna(function: Callable[[optuna.Trial], float]) -> float:
    search = optuna.create_study()
    search.optimize(function, n_trials=TRIALS)
    return float(search.best_value)


def regrets() -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    program = Path(os.environ["ENSGEN"]).with_name("ensgen-regret")
    outputs = [subprocess.check_output([program, str(seed)]).split() for seed in fresh_seeds(SEEDS)]
    ours = np.median(np.array(outputs, dtype=float), axis=0).reshape(2, 3)
    for function, (bayesian, random, grid) in zip([branin, hartmann], ours, strict=True):
        theirs = float(np.median([by_optuna(function) for _ in range(SEEDS)]))
        print(
            f"  {function.__name__}: ensgen {bayesian:.2g}, Optuna {theirs:.2g}, "
            f"random {random:.2g}, grid {grid:.2g}; {bayesian / theirs:.2g} of Optuna's",
            verdict(bayesian / theirs, most=0.5),
        )


def tuned_against_untuned(name: str, settings: Sequence[str]) -> None:
    tuning_seed, fresh_seed = fresh_seeds(2)
    fresh = [
        f"seed={fresh_seed}",
        "study={sizes=[400],datasets=6,generated=20000,repetitions=1,reference=16384}",
        "study.quantities={centre={kind='point',at=[0.5,0.5]},total={kind='integral'}}",
        f"study.generators=['{name}']",
    ]
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        given = [f"tune.generator={name}", f"seed={tuning_seed}", *settings]
        run = ensgen(["tune", JOBS / "quick.toml", "--out", folder], given, CORES)
        print(f"  {name} {' '.join(settings)}: {run.output.splitlines()[0]}")
        for label, case, own in [
            ("untuned", JOBS / "quick.toml", settings),
            ("tuned", folder / "tuned.toml", []),
        ]:
            ensgen(["study", case, "--out", folder / label], [*own, *fresh], CORES)
            row = json.loads((folder / label / "summary.json").read_text())["errors"][1]
            figures = (f"{key} {row[key]:.3g}" for key in ("mean_error", "std_error", "w1_pair"))
            print(f"    {label}, on fresh data: {', '.join(figures)}", flush=True)


def run() -> None:
    print(f"Median regret after {TRIALS} evaluations, over {SEEDS} fresh seeds")
    regrets()
    tuned_against_untuned("beta-vae", [])
    tuned_against_untuned("beta-vae", ["generator.beta-vae.draw=prior"])
