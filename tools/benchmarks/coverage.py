"""How often nominal 95% intervals hold the truth, and how wide they are."""

from functools import cache

import numpy as np

from harness import verdict
from problems import CORES, Columns, Problem, fresh_seeds, on_all_cores, rms

SEEDS = 200
TAILS = ["estimate.quantiles=[0.05,0.5,0.95]", "estimate.thresholds=[0.3,0.7]"]
GROUPS = {
    "mean": ["mean"],
    "std": ["std"],
    "quantiles": ["q0.05", "q0.5", "q0.95"],
    "probabilities": ["p_above_0.3", "p_above_0.7"],
}

QUADRANTS, BLOCKS, FIELD = Problem(21, 2), Problem(20, 4), Problem(21)
SKEWED = Problem(8, 2, source=True)  # u grows as 1 / D, over three orders of magnitude.
RANK_ONE = ["estimate.generator=minimal-residual", "generator.minimal-residual.rank=1"]
UNTRAINED = ["estimate.generator=cvae", "generator.cvae.epochs=1"]
CASES = [
    (QUADRANTS, "32 solves", ["estimate.solves=32"]),
    (QUADRANTS, "128 solves", []),
    (QUADRANTS, "tolerance 1e-5", ["estimate.tolerance=1e-5"]),
    (QUADRANTS, "rank 1, 32 solves", [*RANK_ONE, "estimate.solves=32"]),
    (QUADRANTS, "untrained cvae, 128 solves", UNTRAINED),
    (QUADRANTS, "none, 32 solves", ["estimate.generator=none", "estimate.solves=32"]),
    (QUADRANTS, "none, tolerance 5e-3", ["estimate.generator=none", "estimate.tolerance=5e-3"]),
    (QUADRANTS, "Gaussian process, 128 solves", ["estimate.generator=gaussian-process"]),
    (BLOCKS, "32 solves", ["estimate.solves=32"]),
    (BLOCKS, "tolerance 1e-3", ["estimate.tolerance=1e-3"]),
    (FIELD, "32 solves", ["estimate.solves=32"]),
    (FIELD, "tolerance 1e-3", ["estimate.tolerance=1e-3"]),
    (SKEWED, "none, 32 solves", ["estimate.generator=none", "estimate.solves=32"]),
    (SKEWED, "none, 128 solves", ["estimate.generator=none"]),
    (
        SKEWED,
        "Gaussian process, 32 solves",
        ["estimate.generator=gaussian-process", "estimate.solves=32"],
    ),
    (SKEWED, "32 solves", ["estimate.solves=32", "estimate.generated=16384"]),
]


@cache
def truth_of(problem: Problem) -> Columns:
    plain = ["estimate.generator=none", f"estimate.solves={2**18}", *TAILS]
    # The stored statistics are not exact enough to judge the narrowest intervals.
    exact = problem.long_run(2**22 if problem == QUADRANTS else 2**19)
    return problem.estimate(0, plain, CORES).columns | exact


def measure(problem: Problem, name: str, settings: list[str]) -> None:
    truth = truth_of(problem)
    varying = truth["std"] > 0  # A fixed node is always covered, and would flatter the figures.
    runs = on_all_cores(lambda seed: problem.estimate(seed, TAILS + settings), fresh_seeds(SEEDS))
    columns = {
        key: np.array([run.columns[key][varying] for run in runs]) for key in runs[0].columns
    }

    def covered(statistic: str) -> float:
        true = truth[statistic][varying]
        if statistic in ("mean", "std"):
            inside = abs(columns[statistic] - true) <= columns[f"{statistic}_halfwidth"]
        else:
            inside = (columns[f"{statistic}_low"] <= true) & (true <= columns[f"{statistic}_high"])
        return float(100 * inside.mean())

    shares = {group: min(map(covered, statistics)) for group, statistics in GROUPS.items()}
    widths = {
        each: rms(columns[f"{each}_halfwidth"]) / rms(columns[each] - truth[each][varying])
        for each in ("mean", "std")
    }
    print(f"  {problem}, {name} ({np.median([run.summary['solves'] for run in runs]):.0f} solves)")
    print(
        "    " + ", ".join(f"{group} {share:.1f}%" for group, share in shares.items()),
        verdict(min(shares.values()), least=90),
    )
    print(
        f"    half-width over RMS error: mean {widths['mean']:.1f}, std {widths['std']:.1f}",
        verdict(max(widths.values()), most=10),
        flush=True,
    )


def run() -> None:
    print(
        f"Coverage over the nodes that vary and {SEEDS} fresh seeds; the worst level of each kind"
    )
    for case in CASES:
        measure(*case)
