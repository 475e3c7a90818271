"""How much a second rank shortens a study."""

from harness import show_speedup, side_by_side, study

STUDIES = {
    "jobs/quick.toml": [],
    "solves only: 100 cells, 3 x 3 blocks": [
        "problem.mesh.cells=100",
        "problem.coefficient.blocks=[3,3]",
        "study.sizes=[100]",
        "study.reference=10000",
        "study.generators=[]",
    ],
}


def compare(name: str, settings: list[str]) -> None:
    two, one = side_by_side(
        lambda: study("quick.toml", settings, ranks=2)[0].seconds,
        lambda: study("quick.toml", settings, ranks=1)[0].seconds,
    )
    show_speedup(name, two, one, 1.8)


def run() -> None:
    print("A whole study under mpirun: two ranks vs one")
    for name, settings in STUDIES.items():
        compare(name, settings)
