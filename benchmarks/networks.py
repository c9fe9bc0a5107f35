"""Plain descent, and the fixed costs of a call."""

from statistics import median

import numpy as np
from dwave.samplers import SteepestDescentSampler

import mrem
from benchmarks import quadratic
from benchmarks.annealers import to_bqm
from benchmarks.race import measure, print_table, show_seconds, timed

RUNS = 50

IMPORT = """
import time, numpy, scipy.sparse
start = time.perf_counter()
import mrem
print(time.perf_counter() - start)
"""
MILLION = """
import numpy as np, mrem
from scipy import sparse
rng, n = np.random.default_rng(0), 10**6
half = sparse.coo_array((rng.choice([-1.0, 1.0], 3 * n), rng.integers(n, size=(2, 3 * n))), (n, n))
result = mrem.solve(mrem.problems.MaxCut(half + half.T))
print(result.seconds)
"""


def descent() -> None:
    def rows():
        for instance in quadratic.gset():
            bqm, network = to_bqm(instance), instance.problem().network
            sample = SteepestDescentSampler().sample
            peer = min(
                sample(bqm, num_reads=RUNS, large_sparse_opt=option).info["timing"]["sampling_ns"] / 1e9
                for option in (False, True) * 2
            )
            ours = min(timed(network.run_many, RUNS, seed=seed)[0] for seed in range(4))
            yield instance.name, show_seconds(peer / RUNS), show_seconds(ours / RUNS), f"{peer / ours:.1f}"

    print_table("One descent", ("graph", "dwave-samplers", "`run_many`", "ratio"), rows())


def overheads() -> None:
    rng = np.random.default_rng(0)
    toys = [mrem.Network(rng.normal(size=(10, 10)), np.eye(k)) for k in (2, 3) for _ in range(100)]
    run = max(median(timed(toy.run)[0] for toy in half) for half in (toys[:100], toys[100:]))
    solve = max(median(timed(mrem.solve, toy)[0] for toy in half) for half in (toys[:100], toys[100:]))
    problem = next(quadratic.generated(0)).problem()
    one, two = (
        median(mrem.solve(problem, time_limit=3, n_jobs=n_jobs).sweeps for _ in range(3)) for n_jobs in (1, 2)
    )
    seconds, peak = measure(MILLION)
    rows = [
        (
            "`import mrem`, after NumPy and `scipy.sparse`",
            show_seconds(min(measure(IMPORT)[0] for _ in range(5))),
        ),
        ("`run` on 10 neurons", show_seconds(run)),
        ("default `solve` on 10 neurons", show_seconds(solve)),
        ("sweeps of two jobs over those of one, in 3 s", f"{two / one:.2f}"),
        ("default `solve` on a million nodes and three million edges", show_seconds(seconds)),
        ("its peak memory, input included", f"{peak:.0f} MiB"),
    ]
    print_table("Overheads and scale", ("measure", "figure"), rows)
