"""The cost of one update, of the embedded sweep, and of a round on Dask."""

import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import joblib
import numpy as np
from distributed import Client, LocalCluster
from scipy import sparse

import mrem
from benchmarks.race import print_table, show_seconds, timed


def _graph(n: int, degree: int) -> sparse.csr_array:
    rng, count = np.random.default_rng(0), n * degree // 2
    half = sparse.triu(
        sparse.coo_array((rng.normal(size=count), rng.integers(n, size=(2, count))), (n, n)), 1
    )
    return sparse.csr_array(half + half.T)


def _numpy_sweep(weights: sparse.csr_array, similarity: np.ndarray, state: np.ndarray) -> None:
    for i in range(len(state)):
        row = slice(weights.indptr[i], weights.indptr[i + 1])
        state[i] = (similarity[:, state[weights.indices[row]]] @ weights.data[row]).argmax()


def _example():
    folder = shutil.copytree(
        Path(__file__).parents[1] / "examples" / "embedding", Path(tempfile.mkdtemp()) / "example"
    )
    subprocess.run(
        [sys.executable, "setup.py", "-q", "build_ext", "--inplace"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    sys.path.append(str(folder))
    module = import_module("descent")
    shutil.rmtree(folder.parent, ignore_errors=True)
    return module


def updates() -> None:
    n, descent, rng = 20_000, _example(), np.random.default_rng(0)
    weights, table = _graph(n, 10), rng.normal(size=(8, 8))

    def row(name, similarity):
        network, start = (
            mrem.Network(weights, similarity),
            rng.integers(len(similarity), size=n, dtype=np.int32),
        )
        arrays = (
            weights.indptr.astype(np.int64),
            weights.indices.astype(np.int32),
            weights.data,
            similarity,
            network.thresholds,
        )
        plain = timed(_numpy_sweep, weights, similarity, start.copy())[0]
        inside = min(timed(network.run, start, order="cyclic", max_steps=n)[0] for _ in range(20))
        outside = min(timed(descent.descend, *arrays, start.copy(), 1, check=False)[0] for _ in range(20))
        result = mrem.solve(network, time_limit=1)
        return (
            name,
            *(f"{1e9 * seconds / n:.0f}" for seconds in (plain, inside, outside)),
            f"{1e9 * result.seconds / result.tried:.1f}",
        )

    rows = [
        row("2 states", np.eye(2)),
        row("8 states, G = I", np.eye(8)),
        row("8 states, any G", table + table.T),
    ]
    print_table("Nanoseconds per update", ("network", "NumPy", "`run`", "`cython_api`", "`solve`"), rows)


def dask() -> None:
    problem = mrem.problems.MaxCut(_graph(20_000, 10))
    alone = mrem.solve(problem, time_limit=20, n_jobs=1).sweeps
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        mrem.solve(problem, sweeps=1)  # The workers import mrem.
        round_seconds = min(mrem.solve(problem, sweeps=1).seconds for _ in range(5))
        result = mrem.solve(problem, time_limit=20)
    rows = [
        ("sweeps of two workers over those of one local job, in 20 s", f"{result.sweeps / alone:.2f}"),
        ("the time that this call took", show_seconds(result.seconds)),
        ("a call of one empty round, with the problem sent", show_seconds(round_seconds)),
    ]
    print_table("Dask", ("measure", "figure"), rows)
