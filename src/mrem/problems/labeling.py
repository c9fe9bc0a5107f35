"""Labelling the pixels of a picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mrem.checks import Codes, Floats, check_shape, real_array
from mrem.errors import Infeasible
from mrem.limits import check_size
from mrem.network import Network
from mrem.network.form import Form
from mrem.network.matrices import symmetric
from mrem.network.names import Names
from mrem.network.pairs import Pairs
from mrem.problems.pairwise import PairwiseProblem
from mrem.search.network_task import NetworkTask


class PictureTask(NetworkTask):
    """Its solutions have the picture's shape."""

    def __init__(self, form: Form, shape: tuple[int, ...]) -> None:
        super().__init__(form, Names("pixels", range(form.n)), Names("labels", range(form.k)), "pixel")
        self.shape = shape

    def encode(self, start: Any, argument: str = "start") -> Codes:
        if not isinstance(start, Mapping) and np.ndim(start) > 1:
            check_shape(argument, np.asarray(start), self.shape, "a label for each pixel")
            start = np.ravel(start)
        return super().encode(start, argument)

    def decode(self, codes: Codes) -> NDArray[Any]:
        return super().decode(codes).reshape(self.shape)

    def by_neuron(self, solution: NDArray[Any]) -> NDArray[Any]:
        return solution.ravel()


class Labeling(PairwiseProblem[PictureTask]):
    """Minimise Σ data_cost[pixel, label] + Σ over 4-neighbour pairs of weight·label_cost[label, label].

    Parameters
    ----------
    data_cost : (rows, columns, k) array
        ``inf`` forbids a label at a pixel.
    label_cost : symmetric (k, k) array
    weights : (down, right), optional
        Arrays of shape (rows − 1, columns) and (rows, columns − 1), or numbers; 1 by default.

    Examples
    --------
    >>> noisy = np.array([[0, 0, 0], [0, 1, 0]])
    >>> mrem.solve(Labeling(noisy[..., None] != [0, 1], 1 - np.eye(2))).solution
    array([[0, 0, 0],
           [0, 0, 0]])
    """

    def __init__(self, data_cost: Any, label_cost: Any, weights: Any = None) -> None:
        unary, table = (
            real_array("data_cost", data_cost, allow_inf=True),
            real_array("label_cost", label_cost),
        )
        if unary.ndim != 3 or not unary.size:
            raise ValueError(
                f"data_cost has shape {unary.shape}; it needs (rows, columns, labels), none of them 0."
            )
        rows, columns, k = unary.shape
        check_size(rows * columns, k)
        check_shape("label_cost", table, (k, k), "a row and a column for each label")
        table = symmetric("label_cost", table, range(k), "For one-way costs, use Network.from_tables.")
        for pixel in np.argwhere(unary.min(axis=2) == np.inf)[:1].tolist():
            raise Infeasible(f"data_cost forbids every label of the pixel {tuple(pixel)}; permit one.")
        pairs = Pairs.of(_grid(rows, columns, weights), table)
        self.task = PictureTask(Form.checked(pairs, unary.reshape(-1, k)), (rows, columns))

    def to_state(self, solution: Any) -> NDArray[Any]:
        return super().to_state(solution).ravel()

    def _build_network(self) -> Network:
        """The energy is the objective. The neurons are the pixels, row by row."""
        form = self.task.form
        return Network(form.pairs.matrix(-np.ones(1)), form.pairs.pool.table(0), form.unary)


def _grid(rows: int, columns: int, weights: Any) -> sparse.csr_array:
    if weights is not None and (not np.iterable(weights) or len(weights := list(weights)) != 2):
        raise ValueError(
            "weights must be a pair: those of the edges down, and those of the edges to the right."
        )
    down, right = (1, 1) if weights is None else weights
    values = np.zeros((rows, columns, 4))  # Up, left, right and down, which is the order of their indices.
    values[1:, :, 0] = values[:-1, :, 3] = _edge_weights("weights[0]", down, (rows - 1, columns))
    values[:, 1:, 1] = values[:, :-1, 2] = _edge_weights("weights[1]", right, (rows, columns - 1))
    n, used = rows * columns, values.reshape(-1, 4) != 0
    neighbours = np.arange(n, dtype=np.int32)[:, None] + np.array([-columns, -1, 1, columns], np.int32)
    indptr = np.concatenate([[0], used.sum(axis=1).cumsum()])
    return sparse.csr_array((values.reshape(-1, 4)[used], neighbours[used], indptr), shape=(n, n))


def _edge_weights(name: str, weights: Any, shape: tuple[int, int]) -> Floats:
    array = real_array(name, weights)
    if array.ndim:
        check_shape(name, array, shape, "a weight for each edge")
    return array
