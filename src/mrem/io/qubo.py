"""QUBOs in the qbsolv, Biq Mac and OR-Library formats."""

from collections import deque
from itertools import islice

import numpy as np

from mrem.checks import whole_number
from mrem.io.graph import check_one_triangle
from mrem.io.numbers import Table
from mrem.io.text import Line, PathLike, Source, find_header
from mrem.network.matrices import from_entries
from mrem.problems import Qubo

HEADERS = "'p qubo 0 variables diagonals couplers' (qbsolv) or 'variables entries' (Biq Mac)"
ENTRY = "variable variable weight"


def read_qubo(path: PathLike, maximize: bool = False, *, problem: int | None = None) -> Qubo:
    """Read a QUBO. Its `names` are the file's numbers: from 0 in qbsolv's format, and from 1 in the others.

    No format states its sense, so the default is to minimise. An entry off the diagonal adds
    q·x_i·x_j in qbsolv's format, and twice that in the others.

    Parameters
    ----------
    problem : int, optional
        Which problem to take, from 1, of an OR-Library file that holds several.

    Examples
    --------
    >>> _ = Path("two.qubo").write_text("p qubo 0 2 2 1\\n0 0 1\\n1 1 1\\n0 1 -4\\n")
    >>> mrem.solve(read_qubo("two.qubo")).objective
    -2.0
    """
    problem = None if problem is None else whole_number("problem", problem, 1)
    source = Source(path)
    if "c" in source.text:
        source.blank_out("c.*")
    header, stop = find_header(source, HEADERS), None
    if header.is_numeric() and len(header.words) == 1:
        header, stop = _pick_problem(header, problem)
    elif problem not in (None, 1):
        header.fail(f"the file holds one problem, so there is no problem {problem}")
    if header.words[0] != "p":
        first, (n, count) = 1, header.counts("variables entries")
    elif header.words[1:2] == ["qubo"]:
        n, diagonals, couplers = header.counts("p qubo 0 variables diagonals couplers", skip=3)
        first, count = 0, diagonals + couplers
    else:
        header.fail(f"this is not a QUBO; the data must start with {HEADERS}")
    table = Table(source, header, ENTRY, (3,), stop)
    table.check_count(count, "entries")
    rows, columns = table.indices(0, first, n, "variable"), table.indices(1, first, n, "variable")
    weights = table.weights()
    if first == 1:
        check_one_triangle(table, rows, columns, n)
        table.check(np.abs(weights) < 1e300, "the weight is too large; scale the numbers down")
        weights = np.where(rows == columns, weights, 2 * weights)
    return Qubo(from_entries(rows, columns, weights, n), maximize, names=range(first, first + n))


def _pick_problem(opening: Line, problem: int | None) -> tuple[Line, Line | None]:
    """The header and the last line of one problem. The opening line says how many there are."""
    source, [count] = opening.source, opening.counts("problems")
    if (problem is None and count != 1) or (problem or 1) > count:
        opening.fail(
            f"the file holds {count} problems; choose one with problem= (or --problem), from 1 to {count}"
        )
    lines = (line for line in source.lines() if line.number > opening.number)
    header, last = opening, None
    for number in range(1, (problem or 1) + 1):
        header = next(lines, None) or source.fail(
            None, f"the file ends before problem {number}; it may be truncated"
        )
        last = deque([header], maxlen=1)
        last.extend(islice(lines, header.counts("variables entries")[1]))
    return header, last[0] if last and (problem or 1) < count else None
