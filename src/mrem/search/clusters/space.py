"""Points and the distances between them, which are computed a block of rows at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrem.checks import Codes, Floats
from mrem.cpu import vector

MATRIX_BYTES = 2**28  # The most that a stored matrix of distances may take.
BLOCK_CELLS = 2**19

Indices = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Space:
    """`metric` is one of the kernels' norms, a function of two arrays of points, or "precomputed".

    If it is precomputed, `points` are indices into `given`. A distance is `unit` times what these give.
    """

    points: NDArray[Any]
    metric: str | Callable[[Any, Any], Floats]
    unit: float = 1.0
    given: Floats | None = None

    def __len__(self) -> int:
        return len(self.points)

    @property
    def native(self) -> bool:
        return self.metric in vector.NORMS

    @property
    def pair_seconds(self) -> float:
        """A rough cost of one distance."""
        if self.native:
            return 5e-10 + 7e-11 * self.points.shape[1]
        return 3e-9 + 1e-9 * self.points[0].size if self.given is None else 1e-9

    @cached_property
    def tiles(self) -> Floats:
        return vector.tiled(self.points)

    def subset(self, indices: Indices) -> "Space":
        return replace(self, points=self.points[indices])

    def blocks(self, count: int) -> Iterator[slice]:
        """Slices of `count` rows, each small enough to compute at once."""
        rows = self.block_rows
        return (slice(first, min(first + rows, count)) for first in range(0, count, rows))

    @property
    def block_rows(self) -> int:
        return BLOCK_CELLS // (len(self) + 1) + 4

    def to(self, queries: NDArray[Any]) -> Floats:
        """The distances from other points to these. Rows may have padding at their end."""
        if self.native:
            return vector.distance_rows(np.ascontiguousarray(queries), self.tiles, self.metric)
        if callable(self.metric):
            return np.ascontiguousarray(self.metric(queries, self.points), np.float64)
        assert self.given is not None
        return self.given[np.ix_(queries, self.points)]

    def rows(self, indices: Indices) -> Floats:
        """The distances from some of these points to all, with zero to themselves."""
        return self.checked(self.points[indices], (np.arange(len(indices)), indices))

    def checked(self, queries: NDArray[Any], same: Any = slice(0)) -> Floats:
        """`to`, with zeros at the places `same`. It refuses a distance that is not finite."""
        rows = self.to(queries)
        rows[same] = 0
        if not self.native and not np.isfinite(rows).all():
            i, j = np.argwhere(~np.isfinite(rows))[0]
            raise ValueError(
                f"metric gives {rows[i, j]} between {queries[i]} and {self.points[j]}; "
                "remove one of these points, or choose another metric."
            )
        return rows

    @cached_property
    def stored(self) -> Floats | None:
        """The whole matrix, if it is at hand or worth its memory."""
        n = len(self)
        if self.given is not None and n == len(self.given) and np.array_equal(self.points, np.arange(n)):
            return self.given
        return self.matrix() if 8 * n * n <= MATRIX_BYTES // (8 if self.native else 1) else None

    def matrix(self) -> Floats:
        matrix, everyone = np.empty((len(self), len(self))), np.arange(len(self))
        for block in self.blocks(len(self)):
            matrix[block] = self.rows(everyone[block])[:, : len(self)]
        return matrix

    def within(self, labels: Codes, k: int) -> Floats:
        """For each cluster, the sum of the distances between its points."""
        sums = np.zeros(k)
        for c, members in enumerate(groups(labels, k)):
            if len(members) < 2:
                continue
            if self.metric == "sqeuclidean":
                offsets = self.points[members] - self.points[members[0]]
                offsets -= offsets.mean(axis=0)
                sums[c] = len(members) * np.einsum("ij,ij->", offsets, offsets)
                continue
            for first in range(0, len(members), 1024):  # Each pair once, but for those within a group.
                group, rest = self.subset(members[first : first + 1024]), self.subset(members[first + 1024 :])
                for block in group.blocks(len(group)):
                    sums[c] += group.rows(np.arange(block.start, block.stop))[:, : len(group)].sum() / 2
                for block in rest.blocks(len(group) if len(rest) else 0):
                    sums[c] += rest.checked(group.points[block])[:, : len(rest)].sum()
        return sums

    def sums_from(self, queries: NDArray[Any], labels: Codes, k: int) -> Floats:
        """For each of some other points, the sum of its distances to each cluster."""
        sums = np.zeros((len(queries), k))
        for c, members in enumerate(groups(labels, k)):
            part = self.subset(members)
            for block in part.blocks(len(queries) if len(members) else 0):
                sums[block, c] = part.to(queries[block])[:, : len(members)].sum(axis=1)
        return sums


def groups(labels: Codes, k: int) -> list[Indices]:
    """The members of each cluster."""
    order = np.argsort(labels.astype(np.uint16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=k))[:-1])
