"""Runs the benchmarks that are named, or all. Start it through tools/bench."""

import subprocess
import sys
from pathlib import Path

NAMES = [
    "solve",
    "train",
    "ranks",
    "memory",
    "accuracy",
    "coverage",
    "race",
    "w1",
    "losses",
    "models",
    "tune",
    "residual",
    "meshes",
    "external",
    "tails",
    "commands",
    "farm",
    "growth",
    "kills",
]


def main() -> int:
    names = sys.argv[1:] or NAMES
    if not set(names) <= set(NAMES):
        print(f"usage: tools/bench [{' | '.join(NAMES)}]", file=sys.stderr)
        return 2
    # A process for each, so that no peer's libraries are loaded beside another's.
    for name in names:
        command = [sys.executable, "-B", "-c", f"import {name}; {name}.run()"]
        if status := subprocess.run(command, cwd=Path(__file__).parent, check=False).returncode:
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
