"""Anneal a soft permutation: the continuous network, with its rows and columns kept at sum 1.

This is graduated assignment (Gold and Rangarajan, 1996). A step is a few matrix products. On dense weights
it does the work of many swaps, each of which would cost n².
"""

import numpy as np

from mrem.checks import Codes
from mrem.search.permutations.plan import SwapPlan
from mrem_ext.transport import transport

GAINS = 1.5, 6.0  # At the first step and the last, over the spread of the fields.
INERTIA = 0.6


class MeanField:
    def __init__(self, plan: SwapPlan, steps: int, rng: np.random.Generator) -> None:
        k = plan.form.k
        self.plan, self.gains = plan, np.geomspace(*GAINS, steps).tolist()
        self.outputs = (0.25 + 1.5 * rng.random((k, k), np.float32)) / k
        self.potentials, self.fields = np.zeros((2, k, k), np.float32)
        self.row = 0  # The first whose fields are out of date.

    def advance(self, seconds: float) -> float:
        """Do about this much work, or end a step. Return the seconds that were done."""
        k, (weights, tables, unary) = self.plan.form.k, self.plan.smoothed
        rows = slice(self.row, min(self.row + int(k * seconds / self.plan.step_seconds) + 64, k))
        self.fields[rows] = unary[rows] + (weights[:, rows] @ self.outputs @ tables).sum(axis=0)
        self.row = rows.stop % k
        if not self.row:
            self._step(self.gains.pop(0))
        return self.plan.step_seconds * (rows.stop - rows.start) / k

    def codes(self) -> Codes:
        """The permutation that agrees best with the outputs."""
        k = self.plan.form.k
        return transport(np.negative(self.outputs, dtype=float), np.ones((k, 2), np.int32), np.zeros(k))

    def _step(self, gain: float) -> None:
        fields = self.fields - self.fields.mean(axis=0)
        fields -= fields.mean(axis=1, keepdims=True)
        fields *= (1 - INERTIA) * gain / max(float(fields.std()), 1e-20)
        self.potentials = INERTIA * self.potentials - fields
        outputs = np.exp(np.maximum(self.potentials - self.potentials.max(axis=1, keepdims=True), -20))
        columns = np.ones(len(outputs), np.float32)
        for _ in range(3):  # Sinkhorn's scaling, which the potentials carry on to the next step.
            rows = 1 / (outputs @ columns)
            columns = 1 / (rows @ outputs)
        self.outputs = outputs * rows[:, None] * columns
        self.potentials += np.log(columns)
