"""The n queens problem."""

import math

import numpy as np

from mrem.checks import Codes, whole_number
from mrem.limits import check_size
from mrem.network import Network
from mrem.network.names import Names
from mrem.problems.pairwise import PairwiseProblem
from mrem.search.network_task import NetworkTask, StateTask
from mrem.search.protocols import Searcher
from mrem_ext.queens import Board

MAX_NETWORK_QUEENS = 200


class QueensTask(StateTask):
    def searcher(self, seed: int, time_limit: float) -> Searcher:
        n = len(self.neurons)
        if n in (2, 3):  # These have no solution, which only trying every state shows.
            return NetworkTask.of(Queens(n).network).searcher(seed, time_limit)
        return QueensSearcher(n, seed)

    def objective(self, codes: Codes) -> float:
        return attacking_pairs(codes)


class Queens(PairwiseProblem[QueensTask]):
    """Give each row of an n×n board a column, so that the fewest pairs of queens attack each other.

    >>> mrem.solve(Queens(1000)).objective
    0.0
    """

    def __init__(self, n: int) -> None:
        self.n = whole_number("n", n, 0)
        check_size(self.n, 1)
        self.task = QueensTask(Names("rows", range(self.n)), Names("columns", range(self.n)), "row")

    def _build_network(self) -> Network:
        """The energy counts the attacking pairs."""
        n = self.n
        if n > MAX_NETWORK_QUEENS:
            raise ValueError(f"A board's network has at most {MAX_NETWORK_QUEENS} rows; solve needs none.")
        apart = abs(np.arange(n)[:, None] - np.arange(n))
        attacks = [(apart == 0) | (apart == rows) for rows in range(n)]
        tables = {(i, j): attacks[j - i] for j in range(n) for i in range(j)}
        return Network.from_tables(np.zeros((n, n)), tables)


class QueensSearcher:
    """A `Searcher`, whose sweep is up to 10,000 placements or swaps."""

    method = "swaps on conflict counters"

    def __init__(self, n: int, seed: int) -> None:
        self.board, self.steps = Board(n, seed), min(n + 100, 10_000)
        self.sweep_seconds, self.finish_seconds = 1e-7 * self.steps, 4e-8 * n
        self.default_sweeps = 10_000 + 100 * n // self.steps
        self.state, self.cost = np.arange(n, dtype=np.int32), math.inf

    @property
    def optimal(self) -> bool:
        return self.cost == 0

    @property
    def updates(self) -> tuple[int, int]:
        return self.board.tried, self.board.accepted

    def advance(self, sweeps: int, spent: float, per_sweep: float) -> int:
        self.board.search(self.steps)
        conflicts = self.board.conflicts
        if conflicts is not None and conflicts < self.cost and (not conflicts or self.cost > 2 * conflicts):
            self.state, self.cost = self.board.columns(), conflicts
        return 1

    def finish(self) -> None:
        if not self.optimal:
            self.adopt(self.board.columns())

    def best(self) -> Codes:
        return self.state

    def adopt(self, codes: Codes) -> None:
        if (cost := attacking_pairs(codes)) < self.cost:
            self.state, self.cost = codes, cost


def attacking_pairs(columns: Codes) -> float:
    rows = np.arange(len(columns))
    counts = [np.bincount(line) for line in (columns, rows + columns, rows - columns + len(rows))]
    return float(sum(count @ (count - 1) for count in counts) // 2)
