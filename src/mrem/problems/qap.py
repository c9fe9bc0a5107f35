"""The quadratic assignment problem."""

from typing import Any

import numpy as np
from scipy import sparse

from mrem.network import Network
from mrem.network.form import MAX_ENERGY
from mrem.network.matrices import is_graph, square_matrix
from mrem.problems.pairwise import PairwiseProblem
from mrem.search.network_task import NetworkTask
from mrem.search.permutations.plan import MAX_STATES


class Qap(PairwiseProblem[NetworkTask]):
    """Give each facility its own place, to minimise Σ_ij flow[i,j]·distance[s_i, s_j].

    Parameters
    ----------
    flow : (n, n) array, SciPy sparse matrix or networkx graph
    distance : (k, k) array
        There may be more places than facilities. Both matrices may be asymmetric and have diagonals.

    Examples
    --------
    >>> result = mrem.solve(Qap([[0, 5, 0], [0, 0, 1], [0, 0, 0]], [[0, 4, 1], [2, 0, 3], [3, 2, 0]]))
    >>> result.solution, result.objective
    (array([0, 2, 1]), 7.0)
    """

    def __init__(self, flow: Any, distance: Any) -> None:
        names = list(flow) if is_graph(flow) else None
        flow, distance = square_matrix("flow", flow), square_matrix("distance", distance)
        n, k = flow.shape[0], distance.shape[0]
        if n > k:
            raise ValueError(f"flow has {n} facilities, but distance has only {k} places; add places.")
        if k > MAX_STATES:
            raise ValueError(f"distance has {k:,} places, which is past the limit of {MAX_STATES:,}.")
        distance = distance.toarray() if sparse.issparse(distance) else distance if k else np.zeros((1, 1))
        if n and max(flow.max(), -flow.min()) > MAX_ENERGY:
            raise ValueError(f"flow has an entry past {MAX_ENERGY:g}, which would overflow; scale it down.")
        self._network = Network(
            -2 * flow, distance, neurons=names, sizes=[(int(n == k > 0), 1)] * len(distance)
        )
        self.task = NetworkTask.of(self._network, "facility")

    def _build_network(self) -> Network:
        """The energy is the objective."""
        return self._network
