"""The searcher for sparse networks with thresholds, such as pictures: message passing, then annealing."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mrem.checks import Codes
from mrem.cpu import vector
from mrem.limits import MAX_CELLS
from mrem.network.dynamics import descend
from mrem.network.form import Form
from mrem.search.plan import Plan, annealing_plan, finite_form
from mrem.search.protocols import Searcher, advance_on_behalf
from mrem.search.solved import Solved
from mrem_ext.recombine import merge

PASSING_DEGREE = 12  # The most neighbours, on average.
PATIENCE = 6  # Iterations without a gain, plus half of those so far, after which annealing takes over.


@dataclass(frozen=True, eq=False)
class PassingPlan:
    """Message passing comes first. Annealing is prepared only if that stalls."""

    form: Form
    core: Form  # With finite tables.
    unit: float

    @classmethod
    def of(cls, form: Form) -> "PassingPlan | None":
        if not _suits_passing(form):
            return None
        core, heat = finite_form(form)
        return cls(form, core, float(heat.mean()) or 1.0)

    @cached_property
    def annealing(self) -> Plan | Solved:
        return annealing_plan(self.form, math.inf)


class Passer:
    """A `Searcher`. Each state that the messages point to is merged into the best."""

    method = "message passing, then annealing"
    cost: float
    optimal: bool

    def __init__(
        self, plan: PassingPlan, successor: Callable[[Plan | Solved, int], Searcher], seed: int
    ) -> None:
        self.plan, self.successor, self.seed, self.form = plan, successor, seed, plan.form
        self.passing = vector.Passing(plan.core.view, plan.unit)
        self.annealer: Searcher | None = None
        n, k, entries = plan.form.n, plan.form.k, len(plan.form.pairs.weights)
        self.sweep_seconds = 3e-6 + (n + entries) * (
            5e-9 + 4e-10 * k * (1 if plan.form.view.kind == "potts" else 2)
        )
        self.finish_seconds = 2 * self.sweep_seconds
        self.default_sweeps = int(min(300 + 10 * n, max(1 / self.sweep_seconds, 60)))
        self.iterations = self.gained = self.changed = 0
        self.state: Codes = plan.form.unary.argmin(axis=1).astype("i4")
        self._judge()

    @property
    def updates(self) -> tuple[int, int]:
        tried, accepted = self.annealer.updates if self.annealer else (0, 0)
        return tried + self.iterations * self.form.n, accepted + self.changed

    def advance(self, sweeps: int, spent: float, per_sweep: float) -> int:
        if self.annealer is None:
            self._iterate()
            return 1
        done = advance_on_behalf(self, self.annealer, sweeps, spent, per_sweep)
        self._follow(self.annealer)
        return done

    def finish(self) -> None:
        if self.annealer:
            self.annealer.finish()
            self._follow(self.annealer)
        self.state = self.state.copy()
        descend(self.form, self.state)

    def best(self) -> Codes:
        return self.state

    def adopt(self, codes: Codes) -> None:
        self._merge(codes)
        if self.annealer:
            self.annealer.adopt(self.state)

    def _iterate(self) -> None:
        self.iterations += 1
        codes = self.passing.iterate(self.iterations < 3 or self.iterations % 3 == 0)
        before = self.state
        if codes is not None and self._merge(codes):
            self.gained = self.iterations
            self.changed += int(np.count_nonzero(self.state != before))
        if (
            self.iterations - self.gained > PATIENCE + self.gained / 2
            or self.iterations > 50 + self.form.n**0.5
        ):
            self.passing, self.annealer = None, self.successor(self.plan.annealing, self.seed)
            self.finish_seconds = self.annealer.finish_seconds
            self.annealer.adopt(self.state)
            self._follow(self.annealer)

    def _follow(self, annealer: Searcher) -> None:
        if annealer.cost < self.cost:
            self.state, self.cost = annealer.best(), annealer.cost
        self.optimal = self.optimal or annealer.optimal

    def _merge(self, other: Codes) -> bool:
        self.state = self.state.copy()
        gained = merge(self.plan.core.view, self.state, other) < 0
        if gained:
            self._judge()
        return gained

    def _judge(self) -> None:
        self.cost = self.form.energy(self.state)
        self.optimal = self.cost < math.inf and self.plan.core.view.at_bound(self.state)


def _suits_passing(form: Form) -> bool:
    """Messages need few neighbours and some thresholds. With two states, the neurons must attract."""
    pairs = form.pairs
    if pairs.dense or not 0 < len(pairs.weights) <= min(PASSING_DEGREE * form.n, MAX_CELLS // form.k):
        return False
    sample = form.unary[:: form.n // 1000 + 1]
    if (sample == sample[:, :1]).all() or not 1e-30 < np.abs(pairs.weights).max() < 1e30:
        return False
    if form.view.kind != "two states":
        return True
    couplings = (pairs.pool.cell(0, 0) + pairs.pool.cell(1, 1)) - (
        pairs.pool.cell(0, 1) + pairs.pool.cell(1, 0)
    )
    return form.n > 1000 and bool(np.mean(pairs.weights * couplings[pairs.tables()] <= 0) > 0.95)
