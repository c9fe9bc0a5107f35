"""Ready-made problems for `mrem.solve`."""

from mrem.problems.maxcut import MaxCut
from mrem.problems.quadratic import Ising, Qubo

__all__ = ["Ising", "MaxCut", "Qubo"]
