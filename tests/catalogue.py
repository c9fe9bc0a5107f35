"""One small problem for each method of search, made from arrays that a test may transform first."""

import numpy as np
from samples import random_graph

from mrem import Network
from mrem.problems import Clustering, Coloring, Ising, Labeling, MaxCut, Qap, Qubo, Queens, Tsp


def numbers(*shape, top=100):
    return np.random.default_rng(shape).integers(1, top, shape).astype(float)


def graph(n, degree):
    return random_graph(n, degree, draw=lambda rng, count: rng.integers(1, 40, count)).toarray().astype(float)


def symmetric(n):
    return (numbers(n, n, top=60) + numbers(n, n, top=60).T) * (1 - np.eye(n))


def tables(unary, costs):
    pairs = np.random.default_rng(0).permutation(np.argwhere(np.tri(len(unary), k=-1)))[: len(costs)].tolist()
    return Network.from_tables(unary, dict(zip(map(tuple, pairs), costs, strict=True)))


# Each is a function and its arrays, which hold whole numbers from 0 to 127.
RECIPES = {
    "cut": (MaxCut, graph(60, 8)),
    "cut in three": (lambda weights: MaxCut(weights, 3), graph(40, 12)),
    "qubo": (
        lambda gains, costs: Qubo(costs - np.median(gains).astype(float)),
        symmetric(30),
        numbers(30, 30),
    ),
    "ising": (Ising, numbers(30, top=9), symmetric(30)),
    "colours": (lambda edges: Coloring(edges, 4), graph(40, 12)),
    "fewest colours": (Coloring, graph(40, 20)),
    "labels": (lambda data, label: Labeling(data, label), numbers(7, 8, 4), symmetric(4)),
    "segments": (lambda data, label: Labeling(data, label), numbers(33, 33, 2), symmetric(2) // 3),
    "tour": (Tsp, symmetric(25)),
    "one-way tour": (lambda distances: Tsp(distances, (3, 1)), numbers(20, 20)),
    "tour of points": (Tsp.from_points, numbers(120, 2)),
    "assignment": (Qap, numbers(12, 12), symmetric(12)),
    "large assignment": (Qap, numbers(60, 60), symmetric(60)),
    "linear assignment": (
        lambda costs: Network(np.zeros((12, 12)), np.eye(12), costs, sizes=1),
        numbers(12, 12),
    ),
    "queens": (lambda: Queens(200),),
    "clusters": (lambda points: Clustering(points, 4), numbers(60, 3)),
    "sampled clusters": (lambda points: Clustering(points, 3, metric="manhattan"), numbers(2200, 2)),
    "k-means": (lambda points: Clustering(points, 4, metric="sqeuclidean", sizes=550), numbers(2200, 2)),
    "tables": (tables, numbers(30, 4), numbers(200, 4, 4)),
    "sparse tables": (tables, numbers(30, 4), numbers(60, 4, 4)),
    "sizes": (lambda weights: Network(weights, np.eye(3), sizes=12), graph(36, 8)),
}


def build(name, change=lambda array: array):
    function, *arrays = RECIPES[name]
    return function(*map(change, arrays))


def objective(problem, solution):
    """It fails unless the solution meets every hard constraint."""
    if not isinstance(problem, Network):
        return problem.objective(solution)
    problem.run(solution, max_steps=0)
    return problem.energy(solution)
