"""Memories and the Hopfield–Tank network."""

from itertools import takewhile
from statistics import mean

import numpy as np
from hopfieldnetwork import HopfieldNetwork
from scipy import optimize
from scipy.sparse import coo_array, csgraph
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

import mrem
from benchmarks.race import measure, print_table, show_seconds, timed

TEN = np.array(
    [
        [0.4, 0.2439, 0.1707, 0.2293, 0.5171, 0.8732, 0.6878, 0.8488, 0.6683, 0.6195],
        [0.4439, 0.1463, 0.2293, 0.761, 0.9414, 0.6536, 0.5219, 0.3609, 0.2536, 0.2634],
    ]
).T
LOADS = (1, 2, 3, 4, 5, 7, 10, 12, 15, 20, 30, 40, 50, 75, 100, 125, 150, 200, 300, 400, 500, 600, 700)
PICTURES = """
import time, numpy as np, mrem
from scipy import ndimage
rng = np.random.default_rng(0)
smooth = ndimage.gaussian_filter(rng.normal(size=(101, 256, 256)).astype("f4"), (0, 8, 8))
smooth = smooth[1:] + smooth[0]  # They share half their variance.
pictures = np.digitize(smooth, np.quantile(smooth[0], [0.25, 0.5, 0.75])).astype("u1")
cues = np.where(rng.random((10, 256, 256)) < 0.3, rng.integers(4, size=(10, 256, 256)), pictures[:10])
start = time.perf_counter()
memory = mrem.Memory(pictures)
stored = time.perf_counter()
exact = sum((memory.recall(cue) == picture).all() for cue, picture in zip(cues, pictures))
print(stored - start, (time.perf_counter() - stored) / 10, exact)
"""


def _corrupted(rng, patterns, k, wrong):
    changed = rng.random(patterns.shape).argsort(axis=1) < wrong
    return (patterns + changed * rng.integers(1, k, patterns.shape)) % k


def capacity() -> None:
    rng = np.random.default_rng(0)

    def recalled(rule, k, p):
        hits = []
        while len(hits) < 1000:
            patterns = rng.integers(k, size=(p, 100))
            memory = mrem.Memory(patterns, rule=rule, augment=False, states=range(k))
            hits.extend((memory.recall(_corrupted(rng, patterns, k, 10), seed=rng) == patterns).all(axis=1))
        return np.mean(hits)

    def most(rule, k):
        return max(takewhile(lambda p: recalled(rule, k, p) >= 0.9, LOADS))

    rows = ((f"`{rule}`", *(most(rule, k) for k in (2, 3, 4, 8))) for rule in ("hebb", "projection"))
    print_table("Capacity of 100 neurons", ("rule", "2 states", "3", "4", "8"), rows)

    def kept(load, n=4000):
        patterns = rng.integers(2, size=(round(load * n), n))
        ends = mrem.Memory(patterns, rule="hebb", augment=False).recall(patterns[:40], seed=rng)
        return f"{np.mean((ends == patterns[:40]).mean(axis=1) > 0.95):.0%}"

    loads = (0.1, 0.12, 0.13, 0.14, 0.15, 0.16, 0.18, 0.2)
    print_table("Hebb's limit", ("patterns / neurons", *map(str, loads)), [("kept", *map(kept, loads))])


def recall() -> None:
    rng = np.random.default_rng(0)
    patterns = rng.integers(2, size=(50, 1000))
    cues, patterns = (2 * _corrupted(rng, patterns, 2, 100) - 1).astype("i1"), (2 * patterns - 1).astype("i1")
    peer = HopfieldNetwork(1000)
    peer.train_pattern(patterns.T)

    def peer_recall(cue):
        peer.set_initial_neurons_state(cue.copy())
        peer.update_neurons(0, "async", run_max=True)
        return peer.S

    def row(name, function, base=None):
        seconds, ends = min(
            (timed(lambda: [function(cue) for cue in cues]) for _ in range(3)), key=lambda r: r[0]
        )
        exact = (np.array(ends) == patterns).all(axis=1).mean()
        return seconds, (
            name,
            show_seconds(seconds / 50),
            f"{exact:.0%}",
            f"{(base or seconds) / seconds:.0f}",
        )

    base, first = row("`hopfieldnetwork`", peer_recall)
    rows = [
        row(f"`{rule}`", mrem.Memory(patterns, rule=rule).recall, base)[1] for rule in ("projection", "hebb")
    ]
    print_table("Recall", ("memory", "time per cue", "exact", "ratio"), [first, *rows])

    store, each, exact, peak = measure(PICTURES)
    rows = [
        ("storing 100 pictures of 256×256 pixels and 4 grey levels", show_seconds(store)),
        ("recalling one, with 30% of its pixels redrawn", f"{show_seconds(each)}; {exact:.0f} of 10 exact"),
        ("peak memory", f"{peak:.0f} MiB"),
        (
            "unstable among scikit-learn's first 30 digits",
            len(mrem.Memory(load_digits().images[:30]).unstable),
        ),
    ]
    print_table("Pictures", ("measure", "figure"), rows)


def tank() -> None:
    def classic(n, factor):
        return {"A": 500, "B": 500, "C": 200, "D": 500, "gain": 50, "dt": 1e-5, "m": factor * n}

    def cell(sets, optima, **options):
        runs = [mrem.models.hopfield_tank(d, seed=seed, **options) for seed, d in enumerate(sets)]
        ratios = [run.length / optimum for run, optimum in zip(runs, optima, strict=True) if run.valid]
        return f"{len(ratios)}" + (f", {100 * mean(ratios) - 100:.1f}% over" if ratios else "")

    def random_sets(n):
        return [cdist(xy, xy) for xy in np.random.default_rng(2027 + n).random((100, n, 2))]

    def rows():
        for name, sets in (
            ("the ten", [cdist(TEN, TEN)] * 100),
            *((f"{n} random", random_sets(n)) for n in (12, 30)),
        ):
            n, optima = len(sets[0]), [shortest_tour(d) for d in sets]
            seconds = timed(mrem.models.hopfield_tank, sets[0])[0]
            cells = (cell(sets, optima, **options) for options in ({}, classic(n, 1), classic(n, 1.5)))
            yield name, *cells, show_seconds(seconds)

    header = "cities", "defaults", "classic, m = n", "classic, m = 1.5 n", "one run"
    print_table("Hopfield–Tank: valid tours in 100 runs, and their mean length", header, rows())
    valid = {
        n: sum(mrem.models.hopfield_tank(d, seed=seed).valid for seed, d in enumerate(random_sets(n)))
        for n in range(3, 31)
    }
    print(f"\nFrom 3 to 30 cities, the defaults give at least {min(valid.values())} valid tours.")


def shortest_tour(distances: np.ndarray) -> float:
    """The proven optimum: an integer program, to which subtours are forbidden as they appear."""
    n = len(distances)
    heads, tails = np.triu_indices(n, 1)
    cities = np.arange(n)[:, None]
    constraints = [optimize.LinearConstraint((heads == cities) | (tails == cities), 2, 2)]
    while True:
        best = optimize.milp(
            distances[heads, tails],
            constraints=constraints,
            integrality=1,
            bounds=(0, 1),
            options={"mip_rel_gap": 0},
        )
        used = best.x > 0.5
        parts, part = csgraph.connected_components(
            coo_array((best.x[used], (heads[used], tails[used])), (n, n)), False
        )
        if parts == 1:
            return best.fun
        inside = part == np.arange(parts)[:, None]
        constraints.append(optimize.LinearConstraint(inside[:, heads] != inside[:, tails], 2))
