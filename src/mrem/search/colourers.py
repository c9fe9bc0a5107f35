"""The searchers for colourings: with k colours, and with the fewest."""

import math
from dataclasses import dataclass

import numpy as np

from mrem.checks import Codes
from mrem.cpu import vector
from mrem.limits import MAX_CELLS
from mrem.network.dynamics import descend
from mrem.network.form import Form
from mrem.search.plan import Plan
from mrem.search.protocols import Searcher, advance_on_behalf
from mrem_ext.dynamics import random_state

WORK_SECONDS = 8e-10  # Of the kernel's unit of work.
MAX_NODES = 3000  # With k given, annealing is better beyond this.
ANNEALING_SWEEPS = 500  # With k given, these come first: they reach few conflicts sooner than tabu search.
CYCLE = 10  # Generations between two returns of an elite.


@dataclass(frozen=True, eq=False)
class ColourPlan:
    """For a form whose energy only counts the pairs in equal states, of which there need be few."""

    form: Form
    graph: Form  # Each of its entries is an edge.
    annealing: Plan

    @classmethod
    def of(cls, annealing: Plan) -> "ColourPlan | None":
        """`annealing` is for a form of the Potts kind."""
        form = annealing.form
        if form.n > MAX_NODES:
            return None
        pairs = annealing.reduction.core.pairs.sparse()
        if not len(pairs.weights) or np.ptp(pairs.weights) or (form.unary != form.unary[:, :1]).any():
            return None
        table = pairs.weights[0] * pairs.pool.table(0)
        if table[0, 0] <= table[0, 1]:
            return None
        graph, codes = form.with_pairs(pairs), random_state(form.view, 0)
        descend(graph, codes)
        rows, columns, _, _ = pairs.entries()
        return (
            cls(form, graph, annealing)
            if np.count_nonzero(codes[rows] == codes[columns]) <= form.n + 50
            else None
        )


class Duet:
    """Two colourings that breed, with tabu search on each child (Moalic and Gondran, 2018).

    When they have become alike, they start afresh with searches of another length.
    """

    def __init__(self, form: Form, k: int, start: Codes, rng: np.random.Generator) -> None:
        """`start` may have −1 for any colour."""
        self.n, self.k, self.rng = form.n, k, rng
        self.tabu = vector.TabuColouring(form.view, k, int(rng.integers(2**63)))
        self.tabu.load(start)
        self.state, self.conflicts = self.tabu.codes(), self.tabu.least
        self.starts = self.left = 0
        self._start_over()

    def advance(self, work: int) -> tuple[int, int, int]:
        """Stop early if no conflict is left. Return the work done, the nodes looked at, and the moves."""
        tabu, began, looks, moves = self.tabu, self.tabu.work, self.tabu.looks, 0
        while self.conflicts and tabu.work - began < work:
            steps = tabu.search(self.left, work - (tabu.work - began))
            self.left, moves = self.left - steps, moves + steps
            if tabu.least < self.conflicts:
                self.state, self.conflicts = tabu.codes(), tabu.least
            if not self.left:
                self.children.append((tabu.least, tabu.codes()))
                self._next_child()
        return tabu.work - began, tabu.looks - looks, moves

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
        start = self.rng.integers(self.k, size=self.n, dtype=np.int32)
        if self.parents:
            order = -1 if self.children else 1
            start = vector.cross_classes(
                np.array(self.parents[::order]), self.k, int(self.rng.integers(2**63))
            )
        self.tabu.load(start)
        self.left = self.length

    def _next_generation(self) -> None:
        self.elite = min([self.elite, *self.children], key=lambda child: child[0])
        self.parents, self.children = [codes for _, codes in self.children], []
        self.generation += 1
        if self.generation % CYCLE == 0:
            if self.elder is not None:
                self.parents[0] = self.elder
            self.elder, self.elite = self.elite[1], (math.inf, None)
        meetings = np.bincount(self.parents[0] * self.k + self.parents[1], minlength=self.k**2)
        if meetings.reshape(self.k, self.k).max(axis=1).sum() > 0.97 * self.n:
            self._start_over()


class Colourer:
    """A `Searcher` for a `ColourPlan`."""

    method = "tabu search and crossover of colour classes"
    updates = 0, 0
    state: Codes
    duet: Duet

    def __init__(self, form: Form, graph: Form, annealer: Searcher | None, seed: int) -> None:
        self.form, self.graph, self.annealer, self.rng = form, graph, annealer, np.random.default_rng(seed)
        self.annealed = 0.0  # The share of the first anneal that is done.
        self.sweep_work = min(len(form.pairs.weights) + 20 * form.n + 2000, 10**6)
        self.sweep_seconds = WORK_SECONDS * self.sweep_work
        self.finish_seconds = 5e-9 * (len(form.pairs.weights) + form.n * form.k)
        self.default_sweeps = int(min(2e-5 * form.n**2, 1) / self.sweep_seconds) + 50
        self.cost, self.optimal = math.inf, False
        self._begin()

    def advance(self, sweeps: int, spent: float, per_sweep: float) -> int:
        if self.annealer:
            return self._anneal(self.annealer, sweeps, per_sweep)
        before = self.duet.conflicts
        self._breed(sweeps * self.sweep_work)
        if self.duet.conflicts < before:
            self.adopt(self.duet.state)
        return sweeps

    def finish(self) -> None:
        if self.annealer and not self.optimal:
            self.annealer.finish()
            self.adopt(self.annealer.best())
        codes = self.state.copy()
        if not self.optimal and descend(self.form, codes):
            self.adopt(codes)

    def best(self) -> Codes:
        return self.state

    def adopt(self, codes: Codes) -> None:
        if (cost := self.form.energy(codes)) < self.cost:
            self.state, self.cost, self.optimal = codes, cost, self.graph.view.at_bound(codes)

    def _begin(self) -> None:
        assert self.annealer
        self.adopt(self.annealer.best())

    def _breed(self, work: int) -> int:
        done, looks, moves = self.duet.advance(work)
        self.updates = self.updates[0] + looks, self.updates[1] + moves
        return done

    def _anneal(self, annealer: Searcher, sweeps: int, per_sweep: float) -> int:
        per_sweep = max(per_sweep, 1 / ANNEALING_SWEEPS)
        done = advance_on_behalf(self, annealer, sweeps, self.annealed, per_sweep)
        self.annealed, self.updates = self.annealed + done * per_sweep, annealer.updates
        self.adopt(annealer.best())
        if self.annealed >= 1:
            annealer.finish()
            self.adopt(annealer.best())
            self.annealer, self.duet = None, Duet(self.graph, self.form.k, self.state, self.rng)
        return done


class FewestColours(Colourer):
    """A `Searcher` whose best is a proper colouring, and which looks for one with a colour fewer."""

    def __init__(self, form: Form, first: Codes, bound: int, seed: int) -> None:
        self.first, self.bound = first, bound
        super().__init__(form, form, None, seed)
        self.finish_seconds = 0.0

    def advance(self, sweeps: int, spent: float, per_sweep: float) -> int:
        work = sweeps * self.sweep_work
        while work > 0 and not self.optimal and self.searching:
            work -= self._breed(work) + self.sweep_work
            if not self.duet.conflicts:
                self.adopt(self.duet.state)
        return sweeps

    def finish(self) -> None:
        pass

    def adopt(self, codes: Codes) -> None:
        _, ranks, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        if len(sizes) >= self.cost:
            return
        self.state = np.argsort(np.argsort(-sizes, kind="stable"))[ranks].astype(np.int32)
        self.cost, k = len(sizes), len(sizes) - 1
        self.optimal, self.searching = self.cost <= self.bound, self.form.n * k <= MAX_CELLS // 2
        if self.searching and not self.optimal:
            self.duet = Duet(self.form, k, np.where(self.state == k, np.int32(-1), self.state), self.rng)

    def _begin(self) -> None:
        self.adopt(self.first)
