"""Tables as spreadsheets export them, and as they should get them back."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from mrem.checks import Floats
from mrem.io.text import Source, shorten

DELIMITERS = "\t;| ,"  # Of two that split as well, the first wins: a comma may be a decimal one.
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d+|\.)?|\.\d+)([eE][-+]?\d+)?°?", re.ASCII)
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
PLAIN = str.maketrans(",−", ".-", "°")


class Sheet:
    """Rows of text cells, all of one width. A title above the header, and empty rows, are left out.

    The header is the first row for which `is_header` holds. Failing that, it is a row without numbers
    that is as wide as the first row with some.
    """

    def __init__(self, source: Source, is_header: Callable[[list[str]], bool]) -> None:
        self.source = source
        if "\ufffd" in source.raw:
            source.fail(
                source.raw.count("\n", 0, source.raw.index("\ufffd")) + 1,
                "it is not UTF-8; save it as CSV UTF-8",
            )
        self.delimiter = max(DELIMITERS, key=self._numbers_under)
        rows = self._split(self.delimiter)
        if not rows:
            source.fail(1, "it has no rows")
        top = [cells for _, cells in rows[:50]]
        start = next(
            (i for i, cells in enumerate(top) if _count_numbers(cells) > (len(cells) < 3)), len(top) - 1
        )
        header = next(
            (i for i, cells in enumerate(top) if not _count_numbers(cells) and is_header(cells)), None
        )
        if header is None:
            wide = (
                i for i in range(start) if sum(map(bool, top[i])) >= max(sum(map(bool, top[start])) - 1, 2)
            )
            header = next((i for i in wide if not _count_numbers(top[i])), None)
        self.header = None if header is None else top[header]
        body = rows[start if header is None else header + 1 :]
        self.width = len(self.header or top[start])
        for line, cells in body:
            if len(cells) > self.width:
                source.fail(
                    line,
                    f"it has {len(cells)} cells, and the first row {self.width}; "
                    f"put quotes round a cell that contains {self.delimiter!r}",
                )
        self.lines = [line for line, _ in body]
        self.rows = [cells + [""] * (self.width - len(cells)) for _, cells in body]

    def _split(self, delimiter: str, limit: int | None = None) -> list[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(self.source.raw[:limit]), delimiter=delimiter, skipinitialspace=True)
        rows = []
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                if cells and not (
                    cells[0].startswith("#")
                    and _count_numbers(cells) < 2
                    and (len(cells) < 2 or delimiter == " ")
                ):
                    rows.append((reader.line_num, cells))
        except csv.Error as error:
            self.source.fail(reader.line_num, f"{error}; close the quote that is left open")
        return rows

    def _numbers_under(self, delimiter: str) -> int:
        return sum(_count_numbers(cells) for _, cells in islice(self._split(delimiter, 100_000), 200))

    def title(self, column: int) -> str:
        return repr(self.header[column]) if self.header and self.header[column] else str(column + 1)

    def is_numeric(self, column: int) -> bool:
        sample = [row[column] for row in self.rows[:200]]
        return 2 * _count_numbers(sample) > len(sample)

    def numbers(self, columns: Sequence[int]) -> Floats:
        """The cells of some columns, with a decimal point or a decimal comma throughout."""
        cells = [row[column] for row in self.rows for column in columns]

        def fail(index: int, cause: str) -> None:
            row, place = divmod(index, len(columns))
            cell = shorten(cells[index]) if cells[index] else "nothing"
            self.source.fail(self.lines[row], f"column {self.title(columns[place])} holds {cell}, {cause}")

        for index, cell in enumerate(cells):
            if not NUMBER.fullmatch(cell):
                fail(index, "but needs a plain number, with no unit or thousands separator")
        commas = [index for index, cell in enumerate(cells) if "," in cell]
        if commas and any("." in cell for cell in cells):
            fail(
                commas[0], "but other numbers have a point; use one decimal mark, and no thousands separator"
            )
        if commas and self.delimiter != ";" and all(THOUSANDS.fullmatch(cells[index]) for index in commas):
            fail(commas[0], "whose comma may mark decimals or thousands; write decimals with a point")
        values = np.array([cell.translate(PLAIN) for cell in cells], float)
        if not np.isfinite(values).all():
            fail(int(np.isfinite(values).argmin()), "which is too large")
        return values.reshape(-1, len(columns))


def as_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="," if delimiter == " " else delimiter, lineterminator="\n")
    writer.writerows([_inert(str(cell)) for cell in row] for row in rows)
    return (
        text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()
    )  # Excel needs the mark.


def _inert(cell: str) -> str:
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(cell) else cell


def _count_numbers(cells: list[str]) -> int:
    return sum(NUMBER.fullmatch(cell) is not None for cell in cells)
