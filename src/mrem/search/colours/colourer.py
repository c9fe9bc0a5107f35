"""The searcher for a colouring with k colours."""

import math
from dataclasses import dataclass

import numpy as np

from mrem.checks import Codes
from mrem.network.dynamics import descend
from mrem.network.form import Form
from mrem.search.annealing.annealer import Annealer
from mrem.search.annealing.plan import Plan
from mrem.search.colours.duet import METHOD, Duet, default_sweeps, sweep_seconds
from mrem.search.protocols import advance_on_behalf
from mrem_ext.dynamics import random_state

MAX_NODES = 3000  # With k given, annealing is better beyond this.
ANNEALING_SWEEPS = 500  # With k given, these come first: they reach few conflicts sooner than tabu search.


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


class Colourer:
    """A `Searcher` for a `ColourPlan`. Its annealer gives way to a duet."""

    method = METHOD
    state: Codes

    def __init__(self, plan: ColourPlan, seed: int) -> None:
        self.form, self.graph, self.seed = plan.form, plan.graph, seed
        self.helper: Annealer | Duet = Annealer(plan.annealing, seed)
        self.annealed = 0.0  # The share of the first anneal that is done.
        self.sweep_seconds, self.default_sweeps = sweep_seconds(plan.form), default_sweeps(plan.form)
        self.finish_seconds = 5e-9 * (len(plan.form.pairs.weights) + plan.form.n * plan.form.k)
        self.cost, self.optimal = math.inf, False
        self.adopt(self.helper.best())

    @property
    def updates(self) -> tuple[int, int]:
        return self.helper.updates

    def advance(self, sweeps: int, spent: float, per_sweep: float) -> int:
        if isinstance(self.helper, Annealer):
            return self._anneal(self.helper, sweeps, per_sweep)
        before = self.helper.conflicts
        self.helper.advance(sweeps * self.sweep_seconds)
        if self.helper.conflicts < before:
            self.adopt(self.helper.state)
        return sweeps

    def finish(self) -> None:
        if isinstance(self.helper, Annealer) and not self.optimal:
            self.helper.finish()
            self.adopt(self.helper.best())
        codes = self.state.copy()
        if not self.optimal and descend(self.form, codes):
            self.adopt(codes)

    def best(self) -> Codes:
        return self.state

    def adopt(self, codes: Codes) -> None:
        if (cost := self.form.energy(codes)) < self.cost:
            self.state, self.cost, self.optimal = codes, cost, self.graph.view.at_bound(codes)

    def _anneal(self, annealer: Annealer, sweeps: int, per_sweep: float) -> int:
        per_sweep = max(per_sweep, 1 / ANNEALING_SWEEPS)
        done = advance_on_behalf(self, annealer, sweeps, self.annealed, per_sweep)
        self.annealed += done * per_sweep
        self.adopt(annealer.best())
        if self.annealed >= 1:
            self.finish()
            self.helper = Duet(
                self.graph, self.form.k, self.state, np.random.default_rng(self.seed), self.updates
            )
        return done
