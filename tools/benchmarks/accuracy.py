"""The error that 128 solves leave, against plain sampling and OpenTURNS's sparse chaos."""

import numpy as np
import openturns as ot
from scipy.stats import norm, qmc

from harness import verdict
from problems import Array, Columns, Estimate, Problem, fresh_seeds, on_all_cores, rms

SOLVES = 128
SEEDS = 10
QUANTILES = ["q0.05", "q0.5", "q0.95"]

# The problem, the generator, the solves of a long run, and the largest errors allowed.
CASES: list[tuple[Problem, str, int, dict[str, float]]] = [
    (Problem(21, 2), "auto", 0, {"mean": 1e-6, "std": 5e-6} | dict.fromkeys(QUANTILES, 1e-3)),
    (Problem(20, 4), "auto", 0, {"mean": 5e-5}),
    (Problem(21), "auto", 2**18, {"mean": 2.5e-4}),
    (Problem(21, 2), "gaussian-process", 0, {"mean": 3e-4}),
    (Problem(64, 8), "auto", 2**16, {}),
]


def chaos_mean(inputs: Array, solutions: Array, law: ot.Distribution, degree: int) -> Array:
    """Sparse polynomial chaos, by LARS with corrected leave-one-out, on eight principal modes."""
    centre = solutions.mean(0)
    modes = np.linalg.svd(solutions - centre, full_matrices=False)[2][:8]
    count = inputs.shape[1]
    order = ot.HyperbolicAnisotropicEnumerateFunction(count, 1.0 if count <= 16 else 0.6)
    family = ot.HermiteFactory() if law.getName() == "Normal" else ot.LegendreFactory()
    families = [family] * count
    terms = order.getBasisSizeFromTotalDegree(degree)
    algorithm = ot.FunctionalChaosAlgorithm(
        ot.Sample(inputs),
        ot.Sample((solutions - centre) @ modes.T),
        ot.JointDistribution([law] * count),
        ot.FixedStrategy(ot.OrthogonalProductPolynomialFactory(families, order), terms),
        ot.LeastSquaresStrategy(
            ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
        ),
    )
    algorithm.run()
    scores = np.array(ot.FunctionalChaosRandomVector(algorithm.getResult()).getMean())
    return np.asarray(centre + scores @ modes)


def peer_errors(problem: Problem, truth: Columns, seeds: list[int]) -> tuple[float, float]:
    """Of one set of Sobol points, and of OpenTURNS on them with the degree that does best."""
    degrees = {4: [3, 5, 7], 16: [1, 2, 3], 64: [1, 2]}[problem.parameters]
    errors = []
    for seed in seeds:
        unit = qmc.Sobol(problem.parameters, seed=seed).random(SOLVES)
        inputs, law = (unit, ot.Uniform(0, 1)) if problem.blocks else (norm.ppf(unit), ot.Normal())
        solutions = problem.solve(1e-3**unit if problem.blocks else inputs)
        means = [solutions.mean(0)] + [chaos_mean(inputs, solutions, law, d) for d in degrees]
        errors.append([rms(mean - truth["mean"]) for mean in means])
    sobol, *chaos = (rms(column) for column in np.transpose(errors))
    return sobol, min(chaos)


def compare(problem: Problem, generator: str, long_run: int, limits: dict[str, float]) -> None:
    truth = problem.truth(long_run)
    seeds = fresh_seeds(SEEDS)

    def runs(name: str) -> list[Estimate]:
        settings = [f"estimate.generator={name}", f"estimate.solves={SOLVES}"]
        if QUANTILES[0] in limits:
            settings.append("estimate.quantiles=[0.05,0.5,0.95]")
        return on_all_cores(lambda seed: problem.estimate(seed, settings), seeds)

    def error(estimates: list[Estimate], statistic: str) -> float:
        return rms([each.columns[statistic] - truth[statistic] for each in estimates])

    ours = runs(generator)
    mean, plain = error(ours, "mean"), error(runs("none"), "mean")
    sobol, chaos = peer_errors(problem, truth, seeds)
    picked = ", ".join(sorted({each.summary["generator"] for each in ours}))
    print(f"  {problem}, {generator} ({picked}), {np.median([e.seconds for e in ours]):.1f} s")
    print(
        f"    Monte Carlo {rms(truth['std']) / SOLVES**0.5:.1e}, Sobol {sobol:.1e}, "
        f"OpenTURNS {chaos:.1e}, ensgen {mean:.1e}: {min(sobol, chaos) / mean:.1f}x the better peer"
    )
    print(f"    none {plain:.1e}: {mean / plain:.2g} of it  {verdict(mean / plain, most=1.25)}")
    for statistic, limit in limits.items():
        found = error(ours, statistic)
        print(f"    {statistic} {found:.1e}  {verdict(found, most=limit)}", flush=True)


def run() -> None:
    print(f"Errors from {SOLVES} solves, RMS over the nodes and {SEEDS} fresh seeds")
    for case in CASES:
        compare(*case)
