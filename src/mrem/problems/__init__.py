"""Ready-made problems for `mrem.solve`."""

from mrem.problems.clustering import Clustering
from mrem.problems.coloring import Coloring
from mrem.problems.labeling import Labeling
from mrem.problems.maxcut import MaxCut
from mrem.problems.qap import Qap
from mrem.problems.quadratic import Ising, Qubo
from mrem.problems.queens import Queens
from mrem.problems.tsp import Tsp

__all__ = ["Clustering", "Coloring", "Ising", "Labeling", "MaxCut", "Qap", "Qubo", "Queens", "Tsp"]
