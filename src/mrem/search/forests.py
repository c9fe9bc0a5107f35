"""Annealing for sparse networks of tables, on which single moves stall."""

import math

import numpy as np

from mrem.checks import Codes
from mrem.cpu import vector
from mrem.search.annealer import Annealer
from mrem.search.plan import Plan

POLISH = 3  # Forests after each cooling.
SETTLED = 6  # Coolings with the usual recipe, before others are tried.


class ForestAnnealer(Annealer):
    """Some coolings move forests instead of single neurons.

    Tables with outliers make any estimate of the temperature unsafe. So every other cooling tries another
    recipe, and the one whose fresh start did best becomes the usual one.
    """

    def __init__(self, plan: Plan, seed: int) -> None:
        super().__init__(plan, seed)
        self.method, period = "table annealing, with forest moves", 4 + min(plan.form.k, 32) // 4
        view, heat = plan.source
        heats = heat, np.full_like(heat, np.quantile(heat[heat > 0], 0.25) if heat.any() else 1)
        self.chains = self.chain, *(vector.ForestChain((view, own, period), seed) for own in heats)
        self.usual_shortest = self.shortest = self.shortest + POLISH * period
        self.many_forests = 5 * plan.form.n * period  # A hub moves with its leaves only as a forest's root.
        self.finish_seconds += POLISH * period * self.sweep_seconds
        self.rng, self.first_gap = np.random.default_rng(seed), self.gap
        self.usual, self.usual_cost = (self.chain, self.gap), math.inf

    def advance(self, sweeps: int, spent: float, per_sweep: float) -> int:
        wanted = 0 if self.chain is self.chains[0] else min(self.many_forests, 0.02 / per_sweep)
        self.shortest = max(self.usual_shortest, wanted)
        return super().advance(sweeps, spent, per_sweep)

    def _end_cooling(self) -> None:
        fresh, self.cooling = self.cooling and self.cooling.fresh, None
        codes = self._settled()
        self._merge(codes)
        if fresh:
            cost = self.core.energy(codes)
            if cost < self.usual_cost:
                self.usual, self.usual_cost = (self.chain, self.gap), cost
            elif (self.chain, self.gap) == self.usual:  # One lucky result must not keep a recipe for ever.
                self.usual_cost += (cost - self.usual_cost) / 4
        self.chain, self.gap = self.usual
        if self.coolings > SETTLED and self.rng.random() < 0.5:
            self.chain = self.chains[self.rng.integers(len(self.chains))]
            near = self.rng.random() < 0.5
            self.gap = (
                self.gap * 2 ** self.rng.normal(0, 0.7)
                if near
                else self.first_gap * 2 ** self.rng.uniform(-6, 4)
            )

    def _settled(self) -> Codes:
        forests = self.chains[1]
        forests.load(super()._settled() if self.chain is self.chains[0] else self.chain.codes())
        forests.quench(POLISH)
        return forests.codes()
