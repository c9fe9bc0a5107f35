"""Where a spreadsheet's table starts, and whether it has a header."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mrem.io.cells import count_numbers
from mrem.io.text import Source


class Row(NamedTuple):
    line: int  # On which it ends.
    cells: list[str]


def find_top(
    source: Source,
    rows: list[Row],
    spaced: bool,
    is_header: Callable[[list[str]], bool] | None,
    header: bool | None,
) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header. If `spaced`, a title's words are cells too."""
    top = [cells for _, cells in rows]
    wordy = [not count_numbers(cells) for cells in top]
    for i, cells in enumerate(top):
        if is_header and wordy[i] and is_header(cells):
            return i, True
    width = max(Counter(map(len, top)).items(), key=lambda item: item[::-1])[0]
    if all(wordy):
        source.fail(rows[0].line, "it has no column of numbers")

    def is_data(i: int) -> bool:
        if wordy[i] or count_numbers(top[i]) > 1:
            return not wordy[i]
        if spaced:
            return len(top[i]) == width and wordy[i + 1 : i + 2] != [True]
        return len(top[i]) > 1 or width == 1

    start = next(filter(is_data, range(len(top))), len(top))
    wide = [i for i in range(start) if sum(map(bool, top[i])) >= max(width - 1, min(width, 2))]
    if wide and header is not False:
        return wide[-1 if spaced or width == 1 else 0], True
    if header is None and start + 1 < len(top) and _counts_up(top[start]) and not _counts_up(top[start + 1]):
        source.fail(rows[start].line, "these numbers may be a header; say so with --header or --no-header")
    return min(start, len(top) - 1), bool(header)


def _counts_up(cells: list[str]) -> bool:
    """Like years, or the default names of a data frame's columns."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    if len(numbers) != count_numbers(cells) or len(numbers) < 2 or np.mean(np.diff(numbers) == 1) < 0.7:
        return False
    return numbers[0] > 1800 or len(numbers) > (2 if numbers[0] == 0 else 4)
