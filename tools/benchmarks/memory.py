"""Whether the reference ensemble is really streamed."""

from harness import study


def run() -> None:
    print("Peak memory of the largest rank: a reference of 10,000 solves, then of 100,000")
    for ranks in (1, 2):
        small, large = (
            study("quick.toml", ["study.sizes=[100]", f"study.reference={solves}"], ranks)[0]
            for solves in (10_000, 100_000)
        )
        growth = large.peak_megabytes / small.peak_megabytes - 1
        print(
            f"  {ranks} rank(s): {small.peak_megabytes:.0f} MB, then {large.peak_megabytes:.0f} MB"
            f"  {growth:+.1%}  target under 10% {'met' if growth < 0.1 else 'MISSED'}"
        )
