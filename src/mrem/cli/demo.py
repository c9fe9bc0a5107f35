"""A max-cut problem whose optimum is known by construction."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mrem.cli.answers import Answers
from mrem.network.matrices import from_entries
from mrem.search.result import Result


@dataclass(frozen=True)
class DemoAnswers(Answers):
    optimum: float

    def details(self, result: Result) -> list[str]:
        verdict = "not reached" if self.failure(result) else "reached"
        return [f"The known optimum is {self.optimum:.15g}: {verdict}."]

    def failure(self, result: Result) -> str | None:
        return None if result.objective == self.optimum else "the search stopped short of the optimum."


def planted_cut(
    seed: int, n: int = 2000, loops: int = 2400, length: int = 5
) -> tuple[sparse.csr_array, float]:
    """A graph and its maximum cut.

    The graph is a sum of loops. In each, every edge but one agrees with a hidden split: +1 if it
    crosses, and −1 if not. No split can please all edges of such a loop, so the hidden one is the
    best for each loop, and therefore for their sum.
    """
    rng = np.random.default_rng(seed)
    side = rng.integers(2, size=n)
    heads = np.array([rng.choice(n, length, replace=False) for _ in range(loops)])
    tails = np.roll(heads, 1, axis=1)
    crosses = side[heads] != side[tails]
    weights = np.where(crosses, 1.0, -1.0)
    weights[:, 0] *= -1
    half = from_entries(heads.ravel(), tails.ravel(), weights.ravel(), n)
    return half + half.T, float(weights[crosses].sum())
