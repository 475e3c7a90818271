"""Whether the Wasserstein-1 distance trains a better β-VAE than the squared error does."""

from harness import study
from problems import CORES

DATASETS, SIZE = 8, 300
COMPARED = "{centre={kind='point',at=[0.5,0.5]},total={kind='integral'}}"
MEASURES = ["mean_error", "std_error", "spread_ratio", "w1_mean", "w1_scalar", "w1_pair"]

# The default network, with each loss at several β, and then the thesis's own.
CASES = [
    *[
        ("quick.toml", loss, beta)
        for loss in ("mse", "w1", "ssmd", "w1-mean")
        for beta in (1e-4, 1e-3, 1e-2)
    ],
    *[("thesis.toml", loss, 82.89) for loss in ("ssmd", "w1-mean")],
]


def run() -> None:
    print(f"The β-VAE by its loss: RMS over {DATASETS} datasets of {SIZE} solves")
    print(f"  {'':<32}" + "".join(f"{name:>14}" for name in MEASURES))
    common = [
        f"study={{sizes=[{SIZE}],datasets={DATASETS},generated=20000,repetitions=1}}",
        "study.reference=32768",
        f"study.quantities={COMPARED}",
    ]
    for index, (case, loss, beta) in enumerate(CASES):
        settings = [f"generator.beta-vae.loss={loss}", f"generator.beta-vae.beta={beta}"]
        solves, model = study(case, common + settings, CORES)[1]["errors"]
        rows = {"the training sets": solves} if index == 0 else {}
        for name, row in (rows | {f"{case}, {loss}, β = {beta:g}": model}).items():
            figures = "".join(f"{row[measure]:>14.3g}" for measure in MEASURES)
            print(f"  {name:<32}{figures}", flush=True)
