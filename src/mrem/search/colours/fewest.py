"""The searcher for a colouring with the fewest colours."""

import math

import numpy as np

from mrem.checks import Codes
from mrem.limits import MAX_CELLS
from mrem.network.form import Form
from mrem.search.colours.duet import METHOD, Duet, default_sweeps, sweep_seconds


class FewestColours:
    """A `Searcher` whose best is a proper colouring, and which looks for one with a colour fewer."""

    method = METHOD
    finish_seconds = 0.0
    state: Codes

    def __init__(self, form: Form, first: Codes, bound: int, seed: int) -> None:
        self.form, self.bound, self.rng = form, bound, np.random.default_rng(seed)
        self.sweep_seconds, self.default_sweeps = sweep_seconds(form), default_sweeps(form)
        self.duet: Duet | None = None
        self.cost = math.inf
        self.adopt(first)

    @property
    def optimal(self) -> bool:
        return self.cost <= self.bound

    @property
    def updates(self) -> tuple[int, int]:
        return self.duet.updates if self.duet else (0, 0)

    def advance(self, sweeps: int, spent: float, per_sweep: float) -> int:
        seconds = sweeps * self.sweep_seconds
        while seconds > 0 and not self.optimal and self.form.n * self.cost <= MAX_CELLS // 2:
            k = int(self.cost) - 1
            if self.duet is None or self.duet.k > k:
                start = np.where(self.state == k, np.int32(-1), self.state)
                self.duet = Duet(self.form, k, start, self.rng, self.updates)
            seconds -= self.duet.advance(seconds) + self.sweep_seconds
            if not self.duet.conflicts:
                self.adopt(self.duet.state)
        return sweeps

    def finish(self) -> None:
        pass

    def best(self) -> Codes:
        return self.state

    def adopt(self, codes: Codes) -> None:
        """Colours are numbered by how many nodes have them."""
        sizes = np.bincount(codes)
        if np.count_nonzero(sizes) < self.cost:
            self.state = np.argsort(np.argsort(-sizes, kind="stable"))[codes].astype(np.int32)
            self.cost = int(np.count_nonzero(sizes))
