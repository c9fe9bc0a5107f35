"""What the UAI and wcsp formats share: domains, and then functions of up to two variables."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from mrem.checks import Floats
from mrem.io.numbers import Tokens
from mrem.io.text import blamed
from mrem.limits import MAX_STATES, check_size
from mrem.network import Network, tables
from mrem.network.network import assemble
from mrem.network.tables import Integers


class Functions:
    """A file's numbers, which are read by their places."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.values = tokens, tokens.values[:, 0]

    def need(self, count: int) -> None:
        if count > len(self.values):
            self.tokens.check_count(count, "or more numbers")

    def check(self, fine: Any, places: Any, cause: Callable[[int], str]) -> None:
        """`cause` gets the index of the first that is not fine."""
        if not fine.all():
            self.tokens.fail(int(places[fine.argmin()]), cause(int(fine.argmin())))

    def wholes(self, places: Integers, what: str, low: int, high: int) -> Integers:
        self.need(int(places.max(initial=-1)) + 1)
        values = self.values[places]
        self.check(
            (low <= values) & (values <= high) & (values == np.floor(values)),
            places,
            lambda i: f"{what} is {values[i]:.15g}; it must be a whole number from {low} to {high:,}",
        )
        return values.astype(np.int64)

    def whole(self, place: int, what: str, low: int, high: int) -> int:
        return int(self.wholes(np.array([place]), what, low, high)[0])

    def read_domains(self, first: int, n: int) -> None:
        self.need(first + n)
        self.lengths = self.wholes(first + np.arange(n), "a domain's size", 1, MAX_STATES).astype(np.int32)
        with blamed(self.tokens.source.path):
            check_size(n, int(self.lengths.max(initial=1)))

    def refuse_arity(self, function: int, place: int, signed: bool) -> NoReturn:
        n = len(self.lengths)
        arity = abs(self.whole(place, "an arity", -n * signed, n))
        scope = self.wholes(place + 1 + np.arange(arity), "a variable", 0, n - 1).tolist()
        self.tokens.fail(
            place, f"function {function} is over the variables {tuple(scope)}; mrem takes at most two"
        )

    def read_scopes(self, places: Integers) -> None:
        """Each function's arity, which is at most two, stands at its place, and its variables follow."""
        self.arities = np.abs(self.values[places]).astype(np.int64)
        self.ends, self.shapes = np.zeros((len(places), 2), np.int64), np.ones((len(places), 2), np.int64)
        for side in 0, 1:
            used = np.flatnonzero(self.arities > side)
            variables = self.wholes(places[used] + 1 + side, "a variable", 0, len(self.lengths) - 1)
            self.ends[used, side], self.shapes[used, side] = variables, self.lengths[variables]
        self.check(
            (self.arities < 2) | (self.ends[:, 0] != self.ends[:, 1]),
            places,
            lambda f: f"function {f} names variable {self.ends[f, 0]} twice",
        )
        self.sizes = self.shapes[:, 0] * self.shapes[:, 1]
        with blamed(self.tokens.source.path):
            tables.check_entries(int(self.sizes.sum()))

    def domains(self, function: int) -> tuple[int, ...]:
        return tuple(self.shapes[function, : self.arities[function]].tolist())

    def check_end(self, place: int) -> None:
        self.need(place)
        if place < len(self.values):
            self.tokens.fail(place, "numbers follow the last function; correct the count of functions")

    def network(self, costs: Floats, bound: float = np.inf) -> Network:
        """The sum of the functions, whose tables lie end to end in `costs`."""
        lengths, arities, kinds = self.lengths, self.arities, np.repeat(self.arities.astype("i1"), self.sizes)
        owners, states = tables.spread(self.sizes[arities == 1])
        cases = (np.cumsum(lengths) - lengths)[self.ends[arities == 1, 0]][owners] + states
        with blamed(self.tokens.source.path), np.errstate(over="ignore"):
            unary = tables.padded(np.bincount(cases, costs[kinds == 1], lengths.sum()).astype(float), lengths)
            unary[:1] += costs[kinds == 0].sum()  # Constants go with the first variable.
            pairs = tables.from_sequence(self.ends[arities == 2], costs[kinds == 2], lengths)
            return assemble(pairs, unary, bound=bound)
