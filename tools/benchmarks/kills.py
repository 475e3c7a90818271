"""Kills a rank at random moments, continues each run, and compares it with an unbroken one."""

import os
import random
import signal
import struct
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from harness import JOBS, verdict

# For each command: the kills, the tables and the case. The study's trainings outlast a checkpoint.
CASES = {
    "study": (
        34,
        ["errors.csv"],
        [
            "study.sizes=[50,400]",
            "study.datasets=1",
            "study.generators=['beta-vae','wae-gan']",
            "generator.beta-vae.epochs=2400",
            "generator.wae-gan.epochs=1200",
        ],
    ),
    "estimate": (
        33,
        ["statistics.csv", "quantities.csv"],
        ["problem.mesh.cells=64", "estimate.solves=256", "estimate.quantiles=[0.05,0.95]"],
    ),
    "tune": (33, ["trials.csv", "tuned.toml"], ["tune.trials=8", "tune.size=100"]),
}


@dataclass
class Tally:
    victims: Counter[str] = field(default_factory=Counter)
    with_checkpoint: int = 0
    runs: int = 0
    different: int = 0
    saved_twice: int = 0
    unsaved_seconds: list[float] = field(default_factory=list)
    added_seconds: list[float] = field(default_factory=list)


def start(command: str, folder: Path, ranks: int) -> subprocess.Popen[bytes]:
    words: list[str | Path] = [os.environ["ENSGEN_MPIRUN"], "-n", str(ranks), os.environ["ENSGEN"]]
    words += [command, JOBS / "quick.toml", "--out", folder]
    words += [f"--set={each}" for each in CASES[command][2]]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def kill_rank(launcher: int, rank: int) -> bool:
    with suppress(OSError):  # The run may end meanwhile.
        for children in Path(f"/proc/{launcher}/task").glob("*/children"):
            for child in children.read_text().split():
                if f"PMIX_RANK={rank}\0".encode() in Path(f"/proc/{child}/environ").read_bytes():
                    os.kill(int(child), signal.SIGKILL)
                    return True
    return False


def entries(folder: Path) -> list[bytes]:
    """The keys of the journal's whole entries, as docs/files.md lays them out."""
    path = folder / "journal.ensgen"
    journal = path.read_bytes() if path.exists() else b""
    keys = []
    at = journal.find(b"\n") + 1
    while at + 24 <= len(journal):
        key, record = struct.unpack_from("<IQ", journal, at + 4)
        if at + 24 + key + record <= len(journal):
            keys.append(journal[at + 24 : at + 24 + key])
        at += 24 + key + record
    return keys


def checkpoints(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.checkpoints/*") if not path.suffix]


def kill_until_done(
    command: str, folder: Path, seconds: float, chance: random.Random, tally: Tally
) -> int:
    """Returns the kills. Each start has two or three ranks."""
    for kills in range(1000):
        ranks = chance.choice([2, 3])
        rank = chance.choice([0, chance.randrange(1, ranks)])
        before = entries(folder)
        began = time.time()
        process = start(command, folder, ranks)
        with suppress(subprocess.TimeoutExpired):
            process.wait(chance.uniform(0, seconds))
        while tally.victims.total() < CASES[command][0] and process.poll() is None:
            if kill_rank(process.pid, rank):
                break
            time.sleep(0.01)
        killed = time.time()
        status = process.wait()
        if entries(folder)[1 : len(before)] != before[1:]:
            raise RuntimeError("saved work was lost")
        if status == 0:
            return kills
        if status != 128 + signal.SIGKILL:
            raise RuntimeError(f"{command} ended with the status {status}")
        tally.victims["worker" if rank else "master"] += 1
        tally.with_checkpoint += bool(checkpoints(folder))
        saves = [*folder.glob("journal.ensgen"), *checkpoints(folder)]
        tally.unsaved_seconds.append(killed - max([began, *(p.stat().st_mtime for p in saves)]))
    raise RuntimeError("the run makes no progress")


def measure(command: str, scratch: Path, chance: random.Random) -> Tally:
    wanted, tables, _ = CASES[command]
    unbroken = scratch / "unbroken"
    began = time.perf_counter()
    if start(command, unbroken, 2).wait() != 0:
        raise RuntimeError(f"{command} failed")
    seconds = time.perf_counter() - began
    print(f"  {command}, which takes {seconds:.1f} s unbroken", flush=True)

    tally = Tally()
    while tally.victims.total() < wanted:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            began = time.perf_counter()
            if not (kills := kill_until_done(command, folder, seconds, chance, tally)):
                continue
            tally.added_seconds.append((time.perf_counter() - began - seconds) / kills)
            tally.runs += 1
            tally.different += any(
                (folder / table).read_bytes() != (unbroken / table).read_bytes() for table in tables
            )
            keys = entries(folder)
            tally.saved_twice += len(keys) - len(set(keys)) - (keys.count(b"identity") - 1)
    return tally


def run() -> None:
    print("SIGKILL to a rank at a random moment, again and again until the run is done")
    chance = random.Random(1)
    for command in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            tally = measure(command, Path(scratch), chance)
        print(
            f"    {tally.victims['master']} kills of the master and {tally.victims['worker']} of a"
            f" worker in {tally.runs} runs; {tally.with_checkpoint} left a checkpoint\n"
            f"    runs with other tables: {tally.different} {verdict(tally.different, most=0)}\n"
            f"    tasks saved twice: {tally.saved_twice} {verdict(tally.saved_twice, most=0)}\n"
            f"    from the last save to the kill: at most {max(tally.unsaved_seconds):.1f} s\n"
            f"    time added by a kill, restart included: median {median(tally.added_seconds):.1f}"
            f" s, at most {max(tally.added_seconds):.1f} s",
            flush=True,
        )
