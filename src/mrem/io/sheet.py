"""Tables as spreadsheets export them, and as they should get them back."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from mrem.checks import Floats
from mrem.io.text import Source, shorten

DELIMITERS = "\t;| ,"  # Of two that split as well, the first wins: a comma may be a decimal one.
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d+|\.)?|\.\d+)([eE][-+]?\d+)?°?", re.ASCII)
WHOLE = re.compile(r"\d{1,18}([.,]0+)?")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
NUMERIC = re.compile(r"[-+−(]?[$€£]?\.?\d[\d\s,.']*([eE][-+]?\d+)?[-%°)$€£]?")  # Meant as a number, at least.
COUNTERS = {"id", "index", "row", "no", "nr", "unnamed"}
TOTALS = {"total", "totals", "grand total", "sum", "average"}
PLAIN = str.maketrans(",−", ".-", "°")


class Sheet:
    """Rows of text cells, all of one width. A title above the header, and empty rows, are left out.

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
        self.delimiter = max(DELIMITERS, key=self._numbers_under)
        rows = self._split(self.delimiter)
        if not rows:
            source.fail(1, "it has no rows")
        first, has_header = self._find_top(rows[:50], is_header, header)
        self.header, body = rows[first][1] if has_header else None, rows[first + has_header :]
        self.width = len(self.header) if self.header else max(len(cells) for _, cells in body[:2])
        for line, cells in body:
            if len(cells) > self.width:
                source.fail(
                    line,
                    f"it has {len(cells)} cells, and the first row {self.width}; "
                    f"put quotes round a cell that contains {self.delimiter!r}, and head each column",
                )
        self.lines = [line for line, _ in body]
        self.rows = [cells + [""] * (self.width - len(cells)) for _, cells in body]
        if len(body) > 1 and _is_total(self.rows[-1]) and not any(map(_is_total, self.rows[:-1])):
            source.fail(self.lines[-1], "this row sums up the others; delete it")

    def _find_top(
        self,
        rows: list[tuple[int, list[str]]],
        is_header: Callable[[list[str]], bool] | None,
        header: bool | None,
    ) -> tuple[int, bool]:
        """The first row of the table, and whether it is a header."""
        top = [cells for _, cells in rows]
        wordy = [not _count_numbers(cells) for cells in top]
        for i, cells in enumerate(top):
            if is_header and wordy[i] and is_header(cells):
                return i, True
        width = max(Counter(map(len, top)).items(), key=lambda item: item[::-1])[0]
        loose = self.delimiter == " "  # Then the words of a title are cells too.
        if all(wordy):
            self.source.fail(rows[0][0], "it has no column of numbers")

        def is_data(i: int) -> bool:
            if wordy[i] or _count_numbers(top[i]) > 1:
                return not wordy[i]
            if loose:
                return len(top[i]) == width and wordy[i + 1 : i + 2] != [True]
            return len(top[i]) > 1 or width == 1

        start = next(filter(is_data, range(len(top))), len(top))
        wide = [i for i in range(start) if sum(map(bool, top[i])) >= max(width - 1, min(width, 2))]
        if wide and header is not False:
            return wide[-1 if loose or width == 1 else 0], True
        if (
            header is None
            and start + 1 < len(top)
            and _counts_up(top[start])
            and not _counts_up(top[start + 1])
        ):
            self.source.fail(
                rows[start][0], "these numbers may be a header; say so with --header or --no-header"
            )
        return min(start, len(top) - 1), bool(header)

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
        sample = list(islice(filter(None, (row[column] for row in self.rows)), 200))
        return 2 * sum(NUMERIC.fullmatch(cell) is not None for cell in sample) >= max(len(sample), 1)

    def counts_rows(self, column: int) -> bool:
        """Whether a column holds row numbers, in any order, or distinct integers under a header like "id"."""
        if not all(WHOLE.fullmatch(row[column]) for row in self.rows):
            return False
        values = np.sort([int(row[column].replace(",", ".").partition(".")[0]) for row in self.rows])
        steps, title = np.diff(values), self.titles()[column]
        if title in ("", "#") or COUNTERS & set(words_of(title)[-1:]):
            return bool(steps.all())
        return (
            len(values) > (2 if column == 0 else 9)
            and bool((steps == 1).all())
            and (not column or values[0] <= 1)
        )

    def titles(self) -> list[str]:
        return self.header or [f"column {column + 1}" for column in range(self.width)]

    def find(self, column: str) -> int:
        """A column by its header, or by its number from 1."""
        titles, column = [title.lower() for title in self.header or ()], column.strip()
        if titles.count(column.lower()) == 1:
            return titles.index(column.lower())
        if not (column.isdecimal() and 1 <= int(column) <= self.width):
            known = ", ".join(map(self.title, range(min(self.width, 30))))
            self.source.fail(None, f"{column!r} is not one of its columns: {known}")
        return int(column) - 1

    def numbers(self, columns: Sequence[int]) -> Floats:
        """The cells of some columns, with a decimal point or a decimal comma throughout."""
        cells = [row[column] for row in self.rows for column in columns]

        def fail(index: int, cause: str) -> None:
            row, place = divmod(index, len(columns))
            cell = shorten(cells[index]) if cells[index] else "nothing"
            self.source.fail(self.lines[row], f"column {self.title(columns[place])} holds {cell}, {cause}")

        if not "".join(cells).encode().translate(None, b"0123456789.eE+-"):  # The usual case, at full speed.
            with suppress(ValueError):
                if np.isfinite(values := np.array(cells, float)).all():
                    return values.reshape(-1, len(columns))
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


def words_of(title: str) -> list[str]:
    return re.findall("[a-z]+", title.lower())


def _is_total(cells: list[str]) -> bool:
    return any(cell.lower().rstrip(":") in TOTALS for cell in cells[:2])


def _counts_up(cells: list[str]) -> bool:
    """Like years, or the default names of a data frame's columns."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    if len(numbers) != _count_numbers(cells) or len(numbers) < 2 or np.mean(np.diff(numbers) == 1) < 0.7:
        return False
    return numbers[0] > 1800 or len(numbers) > (2 if numbers[0] == 0 else 4)


def _count_numbers(cells: list[str]) -> int:
    return sum(NUMBER.fullmatch(cell) is not None for cell in cells)
