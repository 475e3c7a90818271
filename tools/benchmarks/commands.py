"""Every command from start to finish: each generator, small and large, on one and two ranks."""

import json
import tempfile
from pathlib import Path

import numpy as np

from harness import JOBS, ensgen, side_by_side, verdict

QUICK = JOBS / "quick.toml"
SIZES = {
    "small": ["problem.mesh.cells=17", "problem.coefficient.blocks=[3,2]"],
    "large": ["problem.mesh.cells=181", "problem.coefficient.blocks=[3,2]"],
}
ESTIMATORS = ["none", "minimal-residual", "polynomial-chaos", "gaussian-process", "cvae"]
GENERATORS = ["pca", "beta-vae", "conv-vae", "wae-gan", "wae-mmd", "gan", "wgan"]
STUDY = "study={sizes=[90],datasets=2,generated=500,repetitions=2,reference=256,generators=['%s']}"


def farmed(what: str, command: str, settings: list[str], folder: Path) -> Path:
    """Prints the times, and on one rank the share of solves, trainings and the other tasks."""
    row = f"  {what:<36}"
    for ranks in (2, 1):
        out = Path(tempfile.mkdtemp(dir=folder))
        seconds = ensgen([command, QUICK, "--out", out], settings, ranks).seconds
        row = f"{row}{seconds:>8.2f}"
    stages = json.loads((out / "summary.json").read_text())["rank_seconds"]
    work = sum(stages.pop(name, 0) for name in ("solves", "reference", "trainings"))
    rest = seconds - work - sum(stages.values())
    longest = max(stages, key=stages.get, default="")
    print(f"{row}{work:>10.2f}{sum(stages.values()):>8.2f}{rest:>8.2f}  {longest}", flush=True)
    return out


def alone(what: str, arguments: list[str | Path], settings: tuple[str, ...] = ()) -> None:
    print(f"  {what:<44}{ensgen(arguments, settings).seconds:>8.2f}", flush=True)


def at_size(size: str, folder: Path) -> None:
    problem = SIZES[size]
    runs = {}
    for name in ESTIMATORS:
        estimate = f"estimate={{solves=96,generator='{name}',quantiles=[0.1,0.9]}}"
        runs[name] = farmed(f"{size} estimate, {name}", "estimate", [*problem, estimate], folder)
    for name in GENERATORS:
        runs[name] = farmed(f"{size} study, {name}", "study", [*problem, STUDY % name], folder)
    farmed(f"{size} tune", "tune", [*problem, "tune={trials=4,size=90}"], folder)

    table = folder / "p.csv"
    header = ",".join(f"D{i + 1}" for i in range(6))
    np.savetxt(table, 1e-3 ** np.random.default_rng().random((200, 6)), "%g", ",", header=header)
    alone(f"{size} check", ["check", QUICK], tuple(problem))
    for suffix in ("h5", "csv"):
        out = folder / f"u.{suffix}"
        alone(
            f"{size} solve, 200 to {suffix}",
            ["solve", QUICK, "--parameters", table, "--out", out],
            tuple(problem),
        )
        for name in ("minimal-residual", "beta-vae"):
            alone(
                f"{size} generate {name}, 200 to {suffix}",
                ["generate", runs[name], "--count", "200", "--out", out],
            )
    for name in ("minimal-residual", "beta-vae"):
        alone(f"{size} residual, {name}", ["residual", runs[name]])
        alone(f"{size} report, {name}", ["report", runs[name]])


def quick_answers(folder: Path) -> None:
    for name in "ab":
        np.savetxt(folder / f"{name}.csv", np.random.default_rng().random((19, 25)), delimiter=",")
    commands: list[list[str | Path]] = [["--help"], ["w1", folder / "a.csv", folder / "b.csv"]]
    for arguments in commands:
        (seconds,) = side_by_side(lambda: ensgen(arguments).seconds)  # noqa: B023
        print(f"  ensgen {arguments[0]}: {seconds:.3f} s {verdict(seconds, most=0.1)}")


def writing(folder: Path) -> None:
    """A second run has only to read the journal and write everything again."""
    arguments: list[str | Path] = ["estimate", JOBS / "field.toml", "--out", folder / "large"]
    whole, again = (ensgen(arguments, ["problem.mesh.cells=320"]).seconds for _ in range(2))
    share = 100 * again / whole
    print(f"  Outputs and report: at most {share:.1f}% of {whole:.1f} s {verdict(share, most=10)}")


def run() -> None:
    print(f"{'Whole commands, in seconds':<38}{'2 ranks':>8}{'1 rank':>8}", end="")
    print(f"{'solve, fit':>11}{'tasks':>7}{'rest':>8}  longest other task")
    with tempfile.TemporaryDirectory() as name:
        for size in SIZES:
            at_size(size, Path(name))
        quick_answers(Path(name))
        writing(Path(name))
