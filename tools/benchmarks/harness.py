"""Runs ensgen as a user does, and prints figures beside their targets."""

import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

JOBS = Path(__file__).resolve().parents[2] / "jobs"
ROUNDS = 5


@dataclass
class Run:
    seconds: float
    peak_megabytes: float
    output: str


def ensgen(arguments: Sequence[str | Path], settings: Sequence[str] = (), ranks: int = 0) -> Run:
    """Times the whole command: alone, or under mpirun if `ranks` is given."""
    command = [os.environ["ENSGEN"], *arguments, *(f"--set={each}" for each in settings)]
    if ranks:
        command = [os.environ["ENSGEN_MPIRUN"], "-n", str(ranks), *command]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MALLOC_")}
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so a small program must stand between.
        peak = Path(folder) / "peak"
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "--format=%M", f"--output={peak}", *command],
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return Run(seconds, int(peak.read_text()) / 1024, done.stdout)


def study(case: str, settings: Sequence[str], ranks: int = 0) -> tuple[Run, dict[str, Any]]:
    """Runs a study in a fresh folder, and returns its summary too."""
    with tempfile.TemporaryDirectory() as folder:
        run = ensgen(["study", JOBS / case, "--out", folder], settings, ranks)
        return run, json.loads((Path(folder) / "summary.json").read_text())


def side_by_side(*contestants: Callable[[], float]) -> list[float]:
    """Each one's median over rounds that alternate, so that a change in load hits all alike."""
    rounds = [[measure() for measure in contestants] for _ in range(ROUNDS)]
    return [median(figures) for figures in zip(*rounds, strict=True)]


def seconds_per_call(call: Callable[[int], object], count: int) -> float:
    start = time.perf_counter()
    for index in range(count):
        call(index)
    return (time.perf_counter() - start) / count


@contextmanager
def one_core() -> Iterator[None]:
    """Confines this process and its children."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def verdict(figure: float, least: float = -math.inf, most: float = math.inf) -> str:
    target = f"at least {least:g}" if least > -math.inf else f"at most {most:g}"
    return f"({target}: {'met' if least <= figure <= most else 'MISSED'})"


def show_speedup(what: str, ours: float, theirs: float, target: float | None = None) -> None:
    ratio = theirs / ours
    judged = "" if target is None else verdict(ratio, least=target)
    print(
        f"  {what:<50}{ours * 1e3:>10.4g} ms vs{theirs * 1e3:>10.4g} ms{ratio:>7.2f}x  {judged}",
        flush=True,
    )
