"""The cities of a tour problem, and the user's own distances between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mrem.checks import Codes, Floats
from mrem_ext.metric import Metric


@dataclass(frozen=True, eq=False)
class Cities:
    data: Floats  # A row per city: its distances, with zero on the diagonal, or its coordinates.
    formula: str  # One of mrem_ext.metric.FORMULAS.
    rounding: str = "exact"
    ends: tuple[int, int] | None = None
    symmetric: bool = True
    span: tuple[float, float] = (0, 0)  # Of a matrix: its least and its largest entry.

    def __len__(self) -> int:
        return len(self.data)

    @cached_property
    def metric(self) -> Metric:
        return Metric(self.data, self.formula, self.rounding)

    def length(self, tour: Codes) -> float:
        if len(tour) < 2:
            return 0.0
        legs = self.metric.lengths(tour, np.roll(tour, -1))
        return float((legs if self.ends is None else legs[:-1]).sum())

    def matrix(self) -> Floats:
        if self.formula == "matrix":
            return self.data
        heads, tails = np.indices((len(self), len(self)), np.int32).reshape(2, -1)
        return (
            self.metric.lengths(heads, tails).reshape(len(self), len(self)) if len(self) else np.empty((0, 0))
        )

    def normal(self, tour: Codes) -> Codes:
        """The same cycle from city 0, or the path between the ends. With ends, they must be adjacent."""
        if not len(tour):
            return tour
        tour = np.roll(tour, -int((tour == (self.ends[0] if self.ends else 0)).argmax()))
        if self.ends is None or tour[-1] == self.ends[1]:
            return tour
        return np.concatenate([tour[:1], tour[:0:-1]])


def on_sphere(radians: Floats) -> Floats:
    """Unit vectors, from latitudes and longitudes."""
    latitude, longitude = radians.T
    across = np.cos(latitude)
    return np.column_stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])


def inverse(order: NDArray[np.integer]) -> Codes:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return places
