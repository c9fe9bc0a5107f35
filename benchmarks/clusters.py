"""Clustering: races on the inertia of k-means, and the comparison on labelled data."""

import runpy
from functools import partial
from pathlib import Path
from statistics import mean

import kmedoids
import numpy as np
from bkmeans import BKMeans
from k_means_constrained import KMeansConstrained
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import mrem
from benchmarks import data
from benchmarks.race import Mark, measure, print_race, print_table, show_seconds, time_to_match, timed
from mrem.cluster import MREMClustering
from mrem.problems import Clustering

DEFAULT = """
import time, mrem.cluster
from sklearn.datasets import make_blobs
points = make_blobs({n}, {d}, centers=20, cluster_std={d} ** 0.5, random_state=2027)[0]
start = time.perf_counter()
mrem.cluster.MREMClustering(20, random_state=0).fit(points)
print(time.perf_counter() - start)
"""


def _labelled(name: str) -> tuple[np.ndarray, np.ndarray]:
    return np.loadtxt(data.folder("clustering") / f"{name}.data"), np.loadtxt(
        data.folder("clustering") / f"{name}.labels0"
    )


def _inertia(points: np.ndarray, labels: np.ndarray) -> float:
    return sum(
        ((part - part.mean(axis=0)) ** 2).sum() for part in (points[labels == c] for c in np.unique(labels))
    )


def _peer_mark(name: str, build, points: np.ndarray, seeds: range) -> Mark:
    runs = [timed(build(random_state=seed).fit, points) for seed in seeds]
    return Mark(
        name, mean(took for took, _ in runs), mean(_inertia(points, model.labels_) for _, model in runs)
    )


def inertia() -> None:
    def inputs():
        rng = np.random.default_rng(2027)
        yield "uniform 1,000×2, k = 25", rng.random((1000, 2)), 25
        for name, k in ("yeast", 10), ("s3", 15), ("a3", 50), ("birch1", 100):
            yield f"{name}, k = {k}", _labelled(name)[0], k
        yield "log-normal 8,000×5, k = 60", rng.lognormal(size=(8000, 5)), 60
        yield "normal 10,000×16, k = 20", rng.normal(size=(10_000, 16)), 20
        yield (
            "blobs 100,000×50, k = 30",
            make_blobs(100_000, 50, centers=45, cluster_std=7, random_state=2027)[0],
            30,
        )

    race_on_inertia("Inertia against bkmeans", inputs())


def race_on_inertia(title: str, inputs) -> None:
    margins = []

    def races():
        for name, points, k in inputs:
            seeds, cost = range(8 if len(points) < 50_000 else 3), partial(_inertia, points)
            peer = _peer_mark("bkmeans", partial(BKMeans, n_clusters=k), points, seeds)
            goal = Mark(peer.name, peer.seconds, 1.0001 * peer.cost)
            build = partial(Clustering, points, k, metric="sqeuclidean")
            yield name, f"{peer.cost:.6g}", peer, time_to_match(build, cost, goal, lead=25, seeds=seeds)
            margins.extend(
                cost(mrem.solve(build(), seed=seed).solution)
                / cost(KMeans(k, n_init=10, random_state=seed).fit_predict(points))
                for seed in seeds[: 3 if len(seeds) > 3 else 1]
            )

    print_race(title, races())
    print(
        f"\nAt its default budget, mrem's inertia is {min(margins):.4f} to {max(margins):.6f} times that of "
        "`KMeans(n_init=10)`."
    )


def limited() -> None:
    def races():
        uniform = np.random.default_rng(2027).random((2000, 8))
        for name, points, k, low, high in (
            ("uniform 2,000×8", uniform, 10, 200, 200),
            ("d31", _labelled("d31")[0], 20, 120, 170),
            ("s1", _labelled("s1")[0], 15, 333, 334),
            ("unbalance", _labelled("unbalance")[0], 8, 300, 1500),
        ):
            build = partial(KMeansConstrained, k, size_min=low, size_max=high)
            peer = _peer_mark("k-means-constrained", build, points, range(3))
            problem = partial(Clustering, points, k, metric="sqeuclidean", sizes=[(low, high)] * k)
            ours = time_to_match(problem, partial(_inertia, points), peer, lead=300, seeds=range(5))
            yield f"{name}, k = {k}, sizes {low} to {high}", f"{peer.cost:.6g}", peer, ours

    print_race("Inertia within size limits", races())


def cluster_scale() -> None:
    def rows():
        for n, d in (5000, 2), (5000, 50), (50_000, 2), (50_000, 50):
            seconds, peak = measure(DEFAULT.format(n=n, d=d))
            yield f"{n:,} points in {d} dimensions", show_seconds(seconds), f"{peak:.0f} MiB"
        samples = runpy.run_path(str(Path(__file__).parents[1] / "examples/paper_clustering.py"))[
            "generated_samples"
        ]()
        network = mrem.Network(-cdist(samples, samples), np.eye(5))
        yield (
            "the paper's 1,000 runs",
            show_seconds(timed(network.run_many, 1000, order="cyclic", max_steps=152)[0]),
            "",
        )

    print_table("The default metric", ("input", "time", "peak memory"), rows())


def comparison() -> None:
    def medoids(points, k, seed):
        return kmedoids.fasterpam(cdist(points, points).astype("f4"), k, random_state=seed, n_cpu=1).labels

    def ours(points, k, seed, **options):
        return MREMClustering(k, random_state=seed, **options).fit_predict(points)

    methods = {
        "`KMeans(n_init=10)`": lambda points, k, seed: KMeans(k, n_init=10, random_state=seed).fit_predict(
            points
        ),
        "`bkmeans`": lambda points, k, seed: BKMeans(n_clusters=k, random_state=seed).fit(points).labels_,
        "`kmedoids`": medoids,
        "mrem, squared": partial(ours, metric="sqeuclidean"),
        "mrem, `mean`": ours,
        "mrem, `sum`": partial(ours, objective="sum"),
    }
    scores, inertias, times = [], [], []
    for name in ("iris", "aggregation", "yeast", "d31", "s1", "s3", "unbalance", "a3"):
        points, truth = _labelled(name)
        runs = [
            [timed(method, points, len(set(truth)), seed) for seed in range(10)]
            for method in methods.values()
        ]
        indices = [[adjusted_rand_score(truth, labels) for _, labels in row] for row in runs]
        costs = np.array([[_inertia(points, labels) for _, labels in row] for row in runs])
        ranked = costs.round(-int(np.log10(costs.min())) + 9)
        chance = stats.mannwhitneyu(ranked[3], ranked[0], alternative="less").pvalue
        scores.append([name, *(f"{np.mean(row):.3f} ± {np.std(row):.3f}" for row in indices)])
        inertias.append(
            [name, *(f"{100 * row.mean() / costs.min() - 100:.2f}" for row in costs), f"{chance:.1g}"]
        )
        times.append([name, *(show_seconds(mean(took for took, _ in row)) for row in runs)])
    print_table("Adjusted Rand index", ("set", *methods), scores)
    print_table("Inertia, in % over the least found", ("set", *methods, "p"), inertias)
    print_table("Time", ("set", *methods), times)
