"""The races again, on generated inputs of other kinds than the public files."""

import networkx as nx
import numpy as np
from scipy import ndimage, sparse
from scipy.spatial.distance import cdist

from benchmarks import inputs
from benchmarks.clusters import race_on_inertia
from benchmarks.cuts import race_annealers
from benchmarks.permutations import qap_races, tour_races
from benchmarks.quadratic import Instance
from benchmarks.race import print_race
from benchmarks.tables import colouring_races, labelling_races

SEED = 2028


def _cuts(rng):
    def cut(name, graph, draw):
        upper = sparse.triu(nx.to_scipy_sparse_array(graph, dtype=float), 1, format="csr")
        upper.data = draw(upper.nnz).astype(float)
        return Instance(name, sparse.csr_array(upper), True)

    yield Instance(
        "near pairs, −300 to 700", sparse.csr_array(sparse.triu(inputs.graph(7000), 1) * 1.0), True
    )
    yield cut("3-regular, unit", nx.random_regular_graph(3, 9000, SEED), np.ones)
    yield cut(
        "geometric, exponential", nx.random_geometric_graph(2500, 0.05, seed=SEED), rng.standard_exponential
    )
    yield cut(
        "small world, 1 to 9", nx.watts_strogatz_graph(3000, 14, 0.2, SEED), lambda m: rng.integers(1, 10, m)
    )
    factors = rng.normal(size=(800, 30))
    yield Instance(
        "QUBO of rank 30", sparse.csr_array(np.triu(factors * np.resize([1, -1], 30) @ factors.T)), False
    )


def _assignments(rng):
    for n in 90, 330:
        places, others = rng.random((2, n, 2))
        distance = cdist(places, places, "cityblock")
        yield f"{n}, sparse flows", rng.lognormal(size=(n, n)) * (rng.random((n, n)) < 8 / n), distance, 0
        yield f"{n}, flows by nearness", np.exp(-3 * cdist(others, others)), distance, 0
        yield f"{n}, uniform", *rng.integers(100, size=(2, n, n)).astype(float), 0


def _graphs():
    yield "300, density 0.2", nx.gnp_random_graph(300, 0.2, SEED)
    yield "220, density 0.85", nx.gnp_random_graph(220, 0.85, SEED)
    yield "1,200, 40-regular", nx.random_regular_graph(40, 1200, SEED)
    yield "500, geometric", nx.random_geometric_graph(500, 0.3, seed=SEED)
    yield "900, with hubs", nx.barabasi_albert_graph(900, 40, SEED)


def _pictures(rng):
    for k, weight, cap in (2, 12, 1), (6, 15, 1), (20, 6, 4), (32, 3, 32):
        levels, smooth = np.arange(k), ndimage.gaussian_filter(rng.normal(size=(260, 340)), 14)
        noisy = ((smooth - smooth.min()) / np.ptp(smooth) * k).astype(int) + rng.normal(
            0, 0.6 + k / 12, smooth.shape
        )
        yield (
            f"{k} labels, {'Potts' if cap == 1 else 'linear' if cap == k else 'truncated linear'}",
            (8 * abs(noisy[..., None] - levels)).clip(0, 60),
            weight * abs(levels[:, None] - levels).clip(0, cap),
            (np.ones((259, 340)), np.ones((260, 339))),
        )


def _clusters(rng):
    yield "25 clumps, 30,000×9, k = 16", inputs.points(30_000, 9).astype(float), 16
    yield "Student's t, 6,000×3, k = 35", rng.standard_t(4, (6000, 3)), 35
    yield "counts, 15,000×24, k = 12", rng.poisson(rng.gamma(2, 3, (40, 24)).repeat(375, axis=0)) * 1.0, 12


def fresh() -> None:
    rng = np.random.default_rng(SEED)
    race_annealers("Fresh cuts", _cuts(rng), 0.5)
    print_race("Fresh tours", tour_races([("3,000 in 25 clumps", inputs.points(3000), None)]))
    print_race("Fresh assignments", qap_races(_assignments(rng)))
    print_race("Fresh colourings", colouring_races(_graphs()))
    print_race("Fresh labellings", labelling_races(_pictures(rng)))
    race_on_inertia("Fresh clusterings", _clusters(rng))
