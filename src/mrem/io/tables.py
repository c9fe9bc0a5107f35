"""Networks of cost tables, in the UAI and wcsp formats."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from mrem.checks import MAX_CELLS, MAX_NEURONS, MAX_STATES, Floats, check_size
from mrem.io.text import Line, PathLike, Source, Tokens, blamed
from mrem.network import Network


class Reader:
    """Takes a file's numbers in turn, and adds its functions up."""

    def __init__(self, source: Source, header: Line) -> None:
        self.source, self.tokens, self.place = source, Tokens(source, header), 0
        self.values = self.tokens.values[:, 0]
        self.unary: list[Floats] = []
        self.tables: dict[Any, Floats] = {}
        self.cells = 0

    def fail(self, cause: str, back: int = 1) -> NoReturn:
        self.tokens.fail(max(self.place - back, 0), cause)

    def take(self, count: int) -> Floats:
        if self.place + count > len(self.values):
            self.tokens.check_count(self.place + count, "or more numbers")
        self.place += count
        return self.values[self.place - count : self.place]

    def whole(self, what: str, low: int, high: int) -> int:
        value = self.take(1).item()
        if not (low <= value <= high and value.is_integer()):
            self.fail(f"{what} is {value:.15g}; it must be a whole number from {low} to {high:,}")
        return int(value)

    def read_domains(self, n: int) -> None:
        sizes = [self.whole(f"the size of variable {i}'s domain", 1, MAX_STATES) for i in range(n)]
        with blamed(self.source.path):
            check_size(n, max(sizes, default=1))
        self.unary = [np.zeros(size) for size in sizes]

    def read_scope(self, function: int, arity: int) -> tuple[int, ...]:
        scope = tuple(self.whole("a variable", 0, len(self.unary) - 1) for _ in range(arity))
        if arity > 2:
            self.fail(
                f"function {function} is over the variables {scope}; mrem takes at most two in a function"
            )
        if len(set(scope)) < arity:
            self.fail(f"function {function} names variable {scope[0]} twice")
        return scope

    def shape(self, scope: Sequence[int]) -> tuple[int, ...]:
        return tuple(len(self.unary[i]) for i in scope)

    def add(self, scope: tuple[int, ...], costs: Floats) -> None:
        if len(scope) == 2:
            key, costs = (scope, costs) if scope[0] < scope[1] else (scope[::-1], costs.T)
            self.cells += costs.size * (key not in self.tables)
            if self.cells > MAX_CELLS // 4:
                self.fail(f"the tables have more than {MAX_CELLS // 4:,} entries, which is the limit")
            self.tables[key] = self.tables.get(key, 0) + costs
        elif self.unary:  # A constant goes with the first variable.
            self.unary[scope[0] if scope else 0] += costs

    def network(self) -> Network:
        if self.place < len(self.values):
            self.fail("numbers follow the last function; correct the count of functions", 0)
        return Network.from_tables(self.unary, self.tables)


def read_uai(path: PathLike) -> Network:
    """Read a Markov or Bayesian network. The energy is −Σ ln(potential), so a zero is forbidden.

    >>> _ = Path("one.uai").write_text("MARKOV 1 2 1  1 0  2 0.5 1")
    >>> mrem.solve(read_uai("one.uai")).solution
    array([1])
    """
    return parse_uai(Source(path))


def uai_header(source: Source) -> Line | None:
    lines = (
        line
        for _, line in zip(range(20), source.lines(), strict=False)
        if line.words[0] in ("markov", "bayes")
    )
    return next((line.first_word() for line in lines if line.is_numeric(skip=1)), None)


def parse_uai(source: Source) -> Network:
    reader = Reader(source, uai_header(source) or source.fail(1, "a UAI file starts with MARKOV or BAYES"))
    reader.read_domains(reader.whole("the number of variables", 0, MAX_NEURONS))
    count = reader.whole("the number of functions", 0, MAX_CELLS)
    scopes = [reader.read_scope(f, reader.whole("an arity", 0, len(reader.unary))) for f in range(count)]
    for function, scope in enumerate(scopes):
        shape, size = reader.shape(scope), reader.whole("a table's size", 0, MAX_CELLS)
        if size != np.prod(shape):
            reader.fail(f"function {function} has {size} entries, but its variables have the domains {shape}")
        potentials = reader.take(size)
        if potentials.min() < 0:
            reader.fail(
                f"the potential {potentials.min():g} is negative; give potentials, not logarithms",
                size - int(potentials.argmin()),
            )
        with np.errstate(divide="ignore"):
            reader.add(scope, 0 - np.log(potentials.reshape(shape)))
    return reader.network()


def read_wcsp(path: PathLike) -> Network:
    """Read a weighted constraint problem. A function's cost at or above the file's bound is forbidden.

    >>> _ = Path("two.wcsp").write_text("two 2 2 1 99\\n2 2\\n2 0 1 5 1\\n1 0 3\\n")
    >>> mrem.solve(read_wcsp("two.wcsp")).objective
    3.0
    """
    return parse_wcsp(Source(path))


def parse_wcsp(source: Source) -> Network:
    headers = (line for line in source.lines() if len(line.words) >= 5 and line.is_numeric(skip=1))
    header = next(headers, None) or source.fail(
        1, "a wcsp file starts with 'name variables values functions bound'"
    )
    reader = Reader(source, header.first_word())
    n, _ = reader.whole("the number of variables", 0, MAX_NEURONS), reader.take(1)
    count, bound = reader.whole("the number of functions", 0, MAX_CELLS), reader.take(1).item()
    reader.read_domains(n)
    shared: list[Floats] = []
    for function in range(count):
        arity = reader.whole(
            "an arity", -n, n
        )  # A negative one marks a table that later functions may share.
        scope = reader.read_scope(function, abs(arity))
        shape, default = reader.shape(scope), reader.take(1).item()
        tuples = reader.whole("a count of tuples", -len(shared), MAX_CELLS)
        costs = shared[-tuples - 1] if tuples < 0 else _listed(reader, np.full(shape, default), tuples)
        if costs.shape != shape:
            reader.fail(
                f"function {function} shares a table of shape {costs.shape}, but has the domains {shape}"
            )
        shared += [costs] * (arity < 0)
        reader.add(scope, np.where(costs < bound, costs, np.inf))
    return reader.network()


def _listed(reader: Reader, costs: Floats, count: int) -> Floats:
    rows = reader.take(count * (costs.ndim + 1)).reshape(count, costs.ndim + 1)
    values = rows[:, :-1]
    wrong = ((values < 0) | (values >= costs.shape) | (values % 1 != 0)).any(axis=1)
    if wrong.any():
        row = int(wrong.argmax())
        reader.fail(
            f"a tuple lies outside the domains, of sizes {costs.shape}; values count from 0", rows[row:].size
        )
    costs.flat[values.astype(int) @ (np.array(costs.strides, int) // costs.itemsize)] = rows[:, -1]
    return costs
