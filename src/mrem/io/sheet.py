"""Tables as spreadsheets export them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from mrem.checks import Floats
from mrem.io.cells import NUMBER, NUMERIC, PLAIN, count_numbers, has_decimal_commas, read_columns, words_of
from mrem.io.header import Row, find_top
from mrem.io.text import Source, shorten

DELIMITERS = "\t;| ,"  # Of two that split as well, the first wins: a comma may be a decimal one.
LINE = re.compile(".*\n?")
TOP_ROWS = 50  # These show the delimiter and the header.
COUNTERS = {"id", "index", "row", "no", "nr", "unnamed"}
TOTALS = {"total", "totals", "grand total", "sum", "average"}


class Sheet:
    """Rows of cells, all of one width. A title above the header, and empty rows, are left out.

    The header is the first row without numbers for which `is_header` holds, or else one that is as wide as
    the data. `header` says whether there is one, for a file that does not show it.
    """

    def __init__(
        self, source: Source, is_header: Callable[[list[str]], bool] | None = None, header: bool | None = None
    ) -> None:
        self.source = source
        if "\ufffd" in source.raw:
            line = source.raw.count("\n", 0, source.raw.index("\ufffd")) + 1
            source.fail(line, "it is not UTF-8; save it as CSV UTF-8")
        present = [delimiter for delimiter in DELIMITERS if delimiter in source.raw[:100_000]]
        self.delimiter = max(present or ",", key=self._numbers_under)
        top = list(islice(self._split(self.delimiter), TOP_ROWS + 1))
        if not top:
            source.fail(1, "it has no rows")
        first, has_header = find_top(source, top[:TOP_ROWS], self.delimiter == " ", is_header, header)
        self.header, self._skipped = top[first].cells if has_header else None, first + has_header
        self._top = top[self._skipped :]
        self.width = len(self.header) if self.header else max(len(cells) for _, cells in self._top[:2])
        self._plain = self._read_plain(top[self._skipped - 1].line if self._skipped else 0)
        self._check_total()

    def __len__(self) -> int:
        return len(self._plain[0] if self._plain else self.rows)

    @cached_property
    def rows(self) -> list[Row]:
        """The cells as they are written."""
        rows = list(islice(self._split(self.delimiter), self._skipped, None))
        for line, cells in rows:
            if len(cells) > self.width:
                self.source.fail(
                    line,
                    f"it has {len(cells)} cells, and the first row {self.width}; "
                    f"put quotes round a cell that contains {self.delimiter!r}, and head each column",
                )
            cells += [""] * (self.width - len(cells))
        return rows

    def fail(self, row: int, cause: str) -> NoReturn:
        self.source.fail(self.rows[row].line, cause)

    def _split(self, delimiter: str, stop: int | None = None) -> Iterator[Row]:
        lines = (match[0] for match in LINE.finditer(self.source.raw[:stop]))
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            for row in reader:
                cells = list(map(str.strip, row))
                while cells and not cells[-1]:
                    cells.pop()
                if cells and not (cells[0].startswith(("#", "```")) and _is_comment(cells, delimiter)):
                    yield Row(reader.line_num, cells)
        except csv.Error as error:
            self.source.fail(reader.line_num, f"{error}; close the quote that is left open")

    def _numbers_under(self, delimiter: str) -> int:
        return sum(count_numbers(cells) for _, cells in islice(self._split(delimiter, 100_000), TOP_ROWS))

    def _read_plain(self, lines_above: int) -> list[NDArray[Any]] | None:
        if not self._top or len(self._top[0].cells) > self.width:
            return None
        body = self.source.raw.split("\n", lines_above)[-1]
        first = self._top[0].cells + [""] * (self.width - len(self._top[0].cells))
        return read_columns(body, first, self.delimiter)

    def _check_total(self) -> None:
        def totals(column: int, rows: slice) -> bool:
            return any(cell.lower().rstrip(":") in TOTALS for cell in self.texts(column, rows))

        columns = [column for column in range(min(self.width, 2)) if not self._is_plain_number(column)]
        ends_in_total = len(self) > 1 and any(totals(column, slice(-1, None)) for column in columns)
        if ends_in_total and not any(totals(column, slice(-1)) for column in columns):
            self.fail(-1, "this row sums up the others; delete it")

    def _is_plain_number(self, column: int) -> bool:
        return self._plain is not None and self._plain[column].dtype == float

    def texts(self, column: int, rows: slice = slice(None)) -> list[str]:
        if self._plain and not self._is_plain_number(column):
            return list(map(str.strip, self._plain[column][rows].tolist()))
        return [cells[column] for _, cells in self.rows[rows]]

    def titles(self) -> list[str]:
        return self.header or [f"column {column + 1}" for column in range(self.width)]

    def title(self, column: int) -> str:
        return repr(self.header[column]) if self.header and self.header[column] else str(column + 1)

    def find(self, column: str) -> int:
        """A column by its header, or by its number from 1."""
        titles, column = [title.lower() for title in self.header or ()], column.strip()
        if titles.count(column.lower()) == 1:
            return titles.index(column.lower())
        if not (column.isdecimal() and 1 <= int(column) <= self.width):
            known = ", ".join(map(self.title, range(min(self.width, 30))))
            self.source.fail(None, f"{column!r} is not one of its columns: {known}")
        return int(column) - 1

    def kind(self, column: int) -> str:
        """Whether a column holds "numbers" or "text", by its first cells that are filled, or is "empty"."""
        if self._is_plain_number(column):
            return "numbers"
        sample = self.texts(column, slice(200))
        if not all(sample):
            sample = list(islice(filter(None, self.texts(column)), 200))
        numeric = 2 * sum(NUMERIC.fullmatch(cell) is not None for cell in sample) >= len(sample)
        return "empty" if not sample else "numbers" if numeric else "text"

    def counts_rows(self, column: int) -> bool:
        """Whether a column holds row numbers, in any order, or distinct integers under a header like "id"."""
        with suppress(ValueError):
            values = self.numbers([column])[:, 0]
            if values[0] % 1 or (values < 0).any() or (values != np.floor(values)).any():
                return False
            steps, title = np.diff(np.sort(values)), self.titles()[column]
            if title in ("", "#") or COUNTERS & set(words_of(title)[-1:]):
                return bool(steps.all() or values.max() > 2**53)  # Such long ids lose their last digits.
            return len(values) > (9 if column else 2) and bool(
                (steps == 1).all() and (not column or values.min() <= 1)
            )
        return False

    def numbers(self, columns: Sequence[int]) -> Floats:
        """The cells of some columns, with a decimal point or a decimal comma throughout."""
        if self._plain and all(map(self._is_plain_number, columns)):
            return np.array([self._plain[column] for column in columns]).T.copy()
        cells = [row[column] for _, row in self.rows for column in columns]

        def fail(index: int, cause: str) -> NoReturn:
            row, place = divmod(index, len(columns))
            cell = shorten(cells[index]) if cells[index] else "nothing"
            self.fail(row, f"column {self.title(columns[place])} holds {cell}, {cause}")

        for index, cell in enumerate(cells):
            if not NUMBER.fullmatch(cell):
                fail(index, "but needs a plain number, with no unit or thousands separator")
        comma = next((index for index, cell in enumerate(cells) if "," in cell), None)
        if comma is not None and any("." in cell for cell in cells):
            fail(comma, "but other numbers have a point; use one decimal mark, and no thousands separator")
        if comma is not None and not has_decimal_commas(cells, self.delimiter):
            fail(comma, "whose comma may mark decimals or thousands; write decimals with a point")
        values = np.array("\n".join(cells).translate(PLAIN).split(), float)
        if not np.isfinite(values).all():
            fail(int(np.isfinite(values).argmin()), "which is too large")
        return values.reshape(-1, len(columns))


def _is_comment(cells: list[str], delimiter: str) -> bool:
    return count_numbers(cells) < 2 and (len(cells) < 2 or delimiter == " ")
