"""How often intervals hold the truth, for solvers of the user's whose inputs are unbounded."""

import json
import math
import secrets
import tempfile
from pathlib import Path

import numpy as np

from harness import ensgen, verdict

NORMAL = "kind='normal',mean=0,std=1"
NARROW, WIDE = (f"kind='log-normal',mean=1,std={std}" for std in (0.5, 1))
SEEDS = 16


def above(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def largest_of_two(power: int) -> float:
    """The moment of the larger of two WIDE draws."""
    return 2 * math.pow(2, power * (power - 1) / 2) * above(-power * math.sqrt(math.log(2) / 2))


# The function in awk, the laws of a, b, ..., and the first two moments.
MODELS = [
    ("a + b", ["kind='uniform',min=0,max=1", NORMAL], 0.5, 4 / 3),
    ("a * b", [NARROW] * 2, 1, 1.25**2),
    ("a * b * c * d", [NARROW] * 4, 1, 1.25**4),
    ("a / b", [WIDE] * 2, 2, 16),
    ("(a > b ? a : b)", [WIDE] * 2, largest_of_two(1), largest_of_two(2)),
    (
        "(a < 0 ? -a : a) + b * b",
        [NORMAL] * 2,
        math.sqrt(2 / math.pi) + 1,
        4 + math.sqrt(8 / math.pi),
    ),
    ("(a + b > 1)", [NORMAL] * 2, above(math.sqrt(0.5)), above(math.sqrt(0.5))),
    ("sin(a + b) + cos(2 * c)", [NORMAL] * 3, math.exp(-2), 1 + (math.exp(-8) - math.exp(-4)) / 2),
]


def case(function: str, laws: list[str]) -> str:
    names = "abcd"[: len(laws)]
    values = "".join(f"{name} = v[{i + 2}]; " for i, name in enumerate(names))
    program = f'{{ v[NR] = $1 }} END {{ {values}printf "%.17g", {function} >"results.out" }}'
    command = ["sh", "-c", 'exec awk "$0" "$1"', program]
    text = f"[problem]\nkind = 'command'\noutputs = ['y']\ncommand = {json.dumps(command)}\n"
    for name, law in zip(names, laws, strict=True):
        text += f"[[parameter]]\nname = '{name}'\ndistribution = {{{law}}}\n"
    return text + "[estimate]\nsensitivity = false"


def run() -> None:
    print(f"Default estimates from 32 and 128 solves, {SEEDS} seeds in all: intervals that hold")
    held = []
    for function, laws, mean, square in MODELS:
        truths = {"mean": mean, "std": math.sqrt(square - mean**2)}
        rows, errors, widths = [], [], []
        for seed in range(SEEDS):
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                (folder / "case.toml").write_text(case(function, laws))
                settings = [
                    f"seed={secrets.randbits(60)}",
                    f"estimate.solves={(32, 128)[seed % 2]}",
                ]
                ensgen(["estimate", folder / "case.toml", "--out", folder], settings)
                summary = json.loads((folder / "summary.json").read_text())
            found = summary["quantities"]["y"]
            rows.append([found[k]["low"] <= v <= found[k]["high"] for k, v in truths.items()])
            errors.append(found["mean"]["value"] - mean)
            widths.append(summary["mean_halfwidth"])
        held += rows
        means, deviations = np.sum(rows, axis=0)
        error, width = np.median(np.abs(errors[1::2])), np.median(widths[1::2])
        print(f"  {function:<28}mean {means:>2}, std {deviations:>2};", end="")
        print(f" at 128, error {error:.1e} and half-width {width:.1e}", flush=True)
    for name, share in zip(("means", "stds"), 100 * np.mean(held, axis=0), strict=True):
        print(f"  All {name}: {share:.0f}% {verdict(share, least=90)}")
