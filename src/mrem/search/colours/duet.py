"""The search for a colouring with k colours and no conflict."""

import math

import numpy as np

from mrem.checks import Codes
from mrem.cpu import vector
from mrem.network.form import Form
from mrem_ext.greedy import most_constrained_first

METHOD = "tabu search and crossover of colour classes"
WORK_SECONDS = 8e-10  # Of the kernel's unit of work.
CYCLE = 10  # Generations between two returns of an elite.


def sweep_seconds(form: Form) -> float:
    return WORK_SECONDS * min(len(form.pairs.weights) + 20 * form.n + 2000, 10**6)


def default_sweeps(form: Form) -> int:
    return int(min(2e-5 * form.n**2, 1) / sweep_seconds(form)) + 50


class Duet:
    """Two colourings that breed, with tabu search on each child (Moalic and Gondran, 2018).

    Once they are alike, or breeding brings nothing, they start afresh with searches of another length.
    """

    def __init__(
        self, form: Form, k: int, start: Codes, rng: np.random.Generator, updates: tuple[int, int]
    ) -> None:
        """`start` may have −1 for any colour. It counts its own `updates` on from these."""
        self.form, self.n, self.k, self.rng = form, form.n, k, rng
        self.tabu = vector.TabuColouring(form.view, k, int(rng.integers(2**63)))
        self.tabu.load(start)
        self.state, self.conflicts = self.tabu.codes(), self.tabu.least
        self.starts, self.left, self.updates = 0, 0, updates
        self._start_over()

    def advance(self, seconds: float) -> float:
        """Stop early if no conflict is left. Return the seconds of work that were done."""
        work = int(seconds / WORK_SECONDS) + 1
        tabu, began, looks, moves = self.tabu, self.tabu.work, self.tabu.looks, 0
        while self.conflicts and tabu.work - began < work:
            steps = tabu.search(self.left, work - (tabu.work - began))
            self.left, moves = self.left - steps, moves + steps
            if tabu.least < self.conflicts:
                self.state, self.conflicts = tabu.codes(), tabu.least
            if not self.left:
                self.children.append((tabu.least, tabu.codes()))
                self._next_child()
        self.updates = self.updates[0] + tabu.looks - looks, self.updates[1] + moves
        return WORK_SECONDS * (tabu.work - began)

    def _start_over(self) -> None:
        self.length = int(self.n * (10, 1.5, 30, 4)[self.starts % 4] * (1 + self.starts / 8)) + 100
        self.starts, self.left, self.generation = self.starts + 1, self.length, 0
        self.parents: list[Codes] = []
        self.children: list[tuple[int, Codes]] = []
        self.elite: tuple[float, Codes | None] = (math.inf, None)  # The best of this cycle.
        self.elder: Codes | None = None  # The best of the last.

    def _next_child(self) -> None:
        if len(self.children) == 2:
            self._next_generation()
        if self.parents:
            order = -1 if self.children else 1
            start = vector.cross_classes(
                np.array(self.parents[::order]), self.k, int(self.rng.integers(2**63))
            )
        elif self.children:  # On graphs with hubs or cliques, a random start never catches up with this.
            degrees = np.diff(self.form.pairs.indptr) * self.rng.uniform(0.9, 1.1, self.n)
            start = most_constrained_first(self.form.view, degrees.argsort().astype(np.int32))
            start[start >= self.k] = -1
        else:
            start = self.rng.integers(self.k, size=self.n, dtype=np.int32)
        self.tabu.load(start)
        self.left = self.length

    def _next_generation(self) -> None:
        self.elite = min([self.elite, *self.children], key=lambda child: child[0])
        self.parents, self.children = [codes for _, codes in self.children], []
        self.generation += 1
        if self.generation == 1:
            self.unbred = self.elite[0]
        if self.generation == CYCLE // 2 and self.elite[0] >= self.unbred:
            self._start_over()
            return
        if self.generation % CYCLE == 0:
            if self.elder is not None:
                self.parents[0] = self.elder
            self.elder, self.elite = self.elite[1], (math.inf, None)
        meetings = np.bincount(self.parents[0] * self.k + self.parents[1], minlength=self.k**2)
        if meetings.reshape(self.k, self.k).max(axis=1).sum() > 0.97 * self.n:
            self._start_over()
