"""The searcher for queens."""

import math

import numpy as np

from mrem.checks import Codes
from mrem_ext.queens import Board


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
        if self.cost == math.inf:
            self.state = self.board.columns()
        elif not self.optimal:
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
