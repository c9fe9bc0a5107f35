"""Tours, quadratic assignment and queens."""

from functools import partial
from statistics import mean
from time import perf_counter

import fast_tsp
import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import cdist

import mrem
from benchmarks import data
from benchmarks.models import TEN, shortest_tour
from benchmarks.race import (
    Mark,
    measure,
    mrem_mark,
    print_race,
    print_table,
    show_seconds,
    time_to_match,
    timed,
)
from mrem.problems import Qap, Queens, Tsp

SEEDS = range(8)
LARGE = """
import numpy as np, mrem
xy = np.random.default_rng(0).random((100_000, 2))
tour = mrem.solve(mrem.problems.Tsp.from_points(xy), time_limit=15, seed=0).solution
length = np.linalg.norm(xy[tour] - xy[np.roll(tour, 1)], axis=1).sum()
print(100 * length / (0.7135 * len(xy) ** 0.5) - 100)
"""


def _over(cost: float, best: float) -> str:
    return f"{100 * cost / best - 100:.2f}%"


def _length(distances: np.ndarray, tour) -> float:
    assert sorted(tour) == list(range(len(distances)))
    return float(distances[tour, np.roll(tour, -1)].sum(dtype=float))


def _tour_instances():
    """Whole distances below 2**16, which is all that fast-tsp takes. Generated ones have no known optimum."""
    optima = data.records("tsplib")
    for name in ("pr1002", "pr2392", "fnl4461"):
        path = data.folder("tsplib") / f"{name}.tsp"
        rows = [line.split() for line in path.read_text().splitlines()]
        yield name, np.array([row[1:] for row in rows if row and row[0].isdigit()], float), optima[path]
    rng = np.random.default_rng(2027)
    yield (
        "1,500 in clumps",
        rng.random((30, 2)).repeat(50, axis=0) * 3e4 + rng.normal(0, 700, (1500, 2)),
        None,
    )
    yield "6,000 uniform", rng.random((6000, 2)) * 4e4, None


def tours() -> None:
    print_race("Tours against fast-tsp", tour_races(_tour_instances()))


def tour_races(instances):
    """Both get the same matrix. fast-tsp's time leaves out building it, and mrem's building the problem."""
    for name, xy, best in instances:
        distances = (cdist(xy, xy) + 0.5).astype(np.uint16)
        cost, problem = partial(_length, distances), Tsp(distances)
        best = best or mrem.solve(problem, time_limit=15).objective
        for seconds in (0.025, 0.1, 0.4, 1.6):
            runs = [timed(fast_tsp.find_tour, distances, seconds) for _ in SEEDS]
            peer = Mark("fast-tsp", mean(took for took, _ in runs), mean(cost(tour) for _, tour in runs))
            if peer.cost < 1.001 * best:
                break
            ours = time_to_match(partial(_unprepared, problem), cost, peer, lead=12, seeds=SEEDS)
            yield name, f"{_over(peer.cost, best)} over", peer, ours


def _unprepared(problem: Tsp) -> Tsp:
    """The same matrix, without the neighbour lists that a first `solve` leaves behind."""
    return Tsp.of(problem.task.cities, None, None)


def tour_records() -> None:
    optima = {path.stem: (path, optimum) for path, optimum in data.records("tsplib").items()}

    def small(name):
        path, optimum = optima[name]
        results = [
            mrem.solve(mrem.io.read_tsplib(path), time_limit=1, target=optimum, seed=seed)
            for seed in range(100)
        ]
        return (
            name,
            sum(r.objective == optimum for r in results),
            show_seconds(max(r.seconds for r in results)),
        )

    names = "eil51", "st70", "eil76", "rd100", "eil101", "lin105", "br17", "ftv33", "ry48p"
    print_table("Small tours", ("file", "optimal, of 100 seeds", "slowest"), map(small, names))
    path, optimum = optima["usa13509"]
    usa = mrem.solve(mrem.io.read_tsplib(path), time_limit=10, seed=0).objective
    over, peak = measure(LARGE)
    seconds, board = timed(lambda: mrem.solve(Queens(10**6), seed=0))
    rows = [
        ("usa13509 in 10 s", f"{_over(usa, optimum)} over the optimum"),
        ("100,000 random points in 15 s", f"{over:.2f}% over 0.7135·√n, in {peak:.0f} MiB"),
        ("a million queens", f"{board.objective:.0f} attacks, in {show_seconds(seconds)}"),
    ]
    print_table("Large inputs", ("input", "result"), rows)


def four_ways() -> None:
    def ways(distances, seed):
        problem = Tsp(distances)
        network = problem.network
        yield timed(lambda: mrem.models.hopfield_tank(distances, seed=seed).length)
        yield timed(lambda: network.run(rule="step", seed=seed).energy)
        yield timed(lambda: network.run(seed=seed).energy)
        yield timed(lambda: mrem.solve(problem, seed=seed).objective)

    def row(name, sets):
        sets = [cdist(xy, xy) for xy in sets]
        runs = np.array([list(ways(d, seed)) for seed, d in enumerate(sets)]) / [
            [(1, shortest_tour(d))] for d in sets
        ]
        return name, *(
            f"{100 * ratio - 100 + 1e-9:.1f}%, {show_seconds(seconds)}"
            for seconds, ratio in runs.mean(axis=0)
        )

    rng = np.random.default_rng(2027)
    rows = [row("the ten", [TEN] * 30), *(row(f"{n} random", rng.random((30, n, 2))) for n in (12, 30))]
    print_table("Four ways to a tour", ("cities", "Hopfield–Tank", "MAREN", "MREM descent", "`solve`"), rows)


def _qap_instances():
    for path, record in data.records("qaplib").items():
        numbers = np.array(path.read_text().split(), float)
        yield path.stem, *numbers[1:].reshape(2, int(numbers[0]), -1), record


def _qap_cost(flow, distance, places) -> float:
    assert len(set(places)) == len(flow)
    return float((flow * distance[np.ix_(places, places)]).sum())


def _restarted_faq(flow, distance, seconds: float, seed: int) -> tuple[float, float]:
    start, options, least = perf_counter(), {"P0": "randomized", "rng": np.random.default_rng(seed)}, np.inf
    while perf_counter() - start < seconds:
        least = min(
            least, _qap_cost(flow, distance, quadratic_assignment(flow, distance, options=options).col_ind)
        )
    return perf_counter() - start, least


def qap_races(instances):
    for name, flow, distance, record in instances:
        for seconds in 2 / 4.0 ** np.arange(7):
            peer = Mark(
                "FAQ", *np.mean([_restarted_faq(flow, distance, seconds, seed) for seed in range(4)], 0)
            )
            if peer.cost > record:
                break
        build, cost = partial(Qap, flow, distance), partial(_qap_cost, flow, distance)
        ours = time_to_match(build, cost, peer, seeds=SEEDS if record else range(3))
        yield name, f"{_over(peer.cost, record)} over" if record else f"{peer.cost:.6g}", peer, ours


def qap() -> None:
    def records():
        for name, flow, distance, record in _qap_instances():
            build, cost = partial(Qap, flow, distance), partial(_qap_cost, flow, distance)
            mark = mrem_mark(build, cost, 10, range(2), target=record)
            yield name, _over(mark.cost, record), show_seconds(mark.seconds)

    print_race("Assignment against SciPy", qap_races(_qap_instances()))
    print_table("Assignment in 10 s", ("file", "over the record", "time"), records())
