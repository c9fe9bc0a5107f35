"""The pair terms of a network: rows of weighted entries, each with an index into a pool of tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mrem.checks import Codes, Floats
from mrem.network.matrices import Matrix, from_entries

ONE_TABLE: Codes = np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Pool:
    """Tables, indexed [neighbour's state, own state], laid end to end in `values`."""

    values: Floats
    layout: NDArray[np.int64]  # For each table: its start, height, width, and the index of its transpose.

    @classmethod
    def of(cls, tables: Sequence[Floats], mirrors: Sequence[int]) -> "Pool":
        layout, start = [], 0
        for table, mirror in zip(tables, mirrors, strict=True):
            layout.append((start, *table.shape, mirror))
            start += table.size
        return cls(np.concatenate([table.ravel() for table in tables]), np.array(layout, np.int64))

    def __len__(self) -> int:
        return len(self.layout)

    def __add__(self, other: "Pool") -> "Pool":
        shifted = other.layout + np.array([len(self.values), 0, 0, len(self)])
        return Pool(np.concatenate([self.values, other.values]), np.concatenate([self.layout, shifted]))

    @cached_property
    def finite(self) -> bool:
        return bool(self.values.max(initial=0) < np.inf)

    def table(self, index: int) -> Floats:
        start, height, width, _ = self.layout[index].tolist()
        return self.values[start : start + height * width].reshape(height, width)

    def same_as(self, other: "Pool") -> bool:
        return np.array_equal(self.layout, other.layout) and np.array_equal(self.values, other.values)

    def cell(self, row: int, column: int) -> Floats:
        """One cell of every table."""
        return self.values[self.layout[:, 0] + row * self.layout[:, 2] + column]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Row i lists neuron i's neighbours in rising order; mrem_ext/net.pxd gives their meaning.

    Dense rows all have the same neighbours and tables, so `indices` and `table_of` hold one row.
    """

    indptr: NDArray[np.int64]
    indices: Codes
    weights: Floats
    pool: Pool
    table_of: Codes = field(default_factory=lambda: ONE_TABLE)
    dense: bool = False

    @classmethod
    def of(cls, matrix: Matrix, table: Floats) -> "Pairs":
        """Rows that share the memory of `matrix`, which has a zero diagonal, and have one table."""
        pool, n = Pool.of([table], [0]), matrix.shape[0]
        if isinstance(matrix, np.ndarray):
            indptr = np.arange(n + 1, dtype=np.int64) * n
            return cls(indptr, np.arange(n, dtype=np.int32), matrix.ravel(), pool, dense=True)
        matrix.sort_indices()
        return cls(matrix.indptr.astype(np.int64), np.asarray(matrix.indices, np.int32), matrix.data, pool)

    @classmethod
    def from_entries(
        cls, rows: Codes, columns: Codes, weights: Floats, table_of: Codes, pool: Pool, n: int
    ) -> "Pairs":
        if len(pool) == 1:  # With one table, each pair stands once.
            return cls.of(from_entries(rows, columns, weights, n), pool.table(0))
        order = np.argsort(rows.astype(np.int64) * n + columns, kind="stable")
        indptr = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=n))]).astype(np.int64)
        return cls(indptr, columns[order], weights[order], pool, table_of[order])

    @property
    def n(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def reach(self) -> float:
        """A bound on the size of any finite sum of these terms."""
        if not len(self.weights):
            return 0.0
        values = self.pool.values
        high = values.max() if self.pool.finite else values.max(initial=0, where=values < np.inf)
        table = float(max(high, -values.min(), 1))
        return float(max(self.weights.max(), -self.weights.min())) * table * len(self.weights)

    def with_pool(self, pool: Pool) -> "Pairs":
        return Pairs(self.indptr, self.indices, self.weights, pool, self.table_of, self.dense)

    def tables(self) -> Codes:
        """`table_of`, spelled out."""
        return self.table_of if len(self.table_of) else np.zeros(len(self.indices), np.int32)

    def entries(self) -> tuple[Codes, Codes, Floats, Codes]:
        """The row, column, weight and table of each non-zero entry."""
        if self.dense and self.n:
            rows, places = self.weights.reshape(self.n, -1).nonzero()
            return (
                rows.astype(np.int32),
                self.indices[places],
                self.weights[self.weights != 0],
                self.tables()[places],
            )
        owners = np.repeat(np.arange(self.n, dtype=np.int32), np.diff(self.indptr))
        return owners, self.indices, self.weights, self.tables()

    def matrix(self, factors: Floats) -> Matrix:
        """The n×n sum of each entry's weight times its table's factor."""
        if self.dense and self.n:
            terms, factors = (
                self.weights.reshape(self.n, self.n, -1),
                factors[self.tables()].reshape(self.n, -1),
            )
            return reduce(np.add, (terms[..., t] * factors[:, t] for t in range(terms.shape[2])))
        rows, columns, weights, tables = self.entries()
        return from_entries(rows, columns, weights * factors[tables], self.n)

    def row_sums(self, factors: Floats, *, absolute: bool = False) -> Floats:
        """For each neuron, the sum of its entries' weights times their tables' factors."""
        if not factors.any() or not len(self.weights):
            return np.zeros(self.n)
        terms = np.abs(self.weights) if absolute else self.weights
        if self.dense:
            terms = terms.reshape(self.n, -1)
        if len(self.table_of):
            terms, factors = terms * factors[self.table_of], np.ones(1)
        if self.dense:
            return terms.sum(axis=1) * factors[0]
        filled = self.indptr[:-1] < self.indptr[1:]
        sums = np.zeros(self.n)
        sums[filled] = np.add.reduceat(terms, self.indptr[:-1][filled])
        return sums * factors[0]

    def sparse(self) -> "Pairs":
        return Pairs.from_entries(*self.entries(), self.pool, self.n) if self.dense else self

    def __add__(self, other: "Pairs") -> "Pairs":
        """The terms of both."""
        if not self.weights.any() or not other.weights.any():
            return self if self.weights.any() else other
        n, one = self.n, np.ones(1)
        if len(self.pool) == 1 and self.pool.same_as(other.pool):
            total = self.matrix(one) + other.matrix(one)
            return Pairs.of(
                total if self.dense and other.dense else sparse.csr_array(total), self.pool.table(0)
            )
        pool = self.pool + other.pool
        if self.dense and other.dense:
            columns = np.concatenate([self.indices, other.indices])
            order = np.argsort(columns, kind="stable")
            weights = np.hstack([self.weights.reshape(n, -1), other.weights.reshape(n, -1)]).take(
                order, axis=1
            )
            table_of = np.concatenate([self.tables(), other.tables() + len(self.pool)])[order]
            return Pairs(
                self.indptr + other.indptr, columns[order], weights.ravel(), pool, table_of, dense=True
            )
        shifted = replace(other, table_of=other.tables() + len(self.pool))
        both: Any = zip(self.entries(), shifted.entries(), strict=True)
        rows, columns, weights, tables = (np.concatenate(parts) for parts in both)
        return Pairs.from_entries(rows, columns, weights, tables, pool, n)
