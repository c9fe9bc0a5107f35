"""Text files of numbers, with errors that name the file and the line."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from mrem.checks import MAX_NEURONS, Floats

PathLike = str | os.PathLike[str]

MAX_CHARACTERS = 2**31
SEPARATORS = str.maketrans(',;|"\f\v\0\xa0', " " * 8)
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)


class Source:
    """A file's text, in lower case, with spaces for separators and without `#` or `%` comments."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        try:
            with opener(self.path, "rt", encoding="utf-8-sig", errors="replace") as file:
                self.raw: str = file.read(MAX_CHARACTERS)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            self.fail(None, f"it is not a whole gzip file ({error}); fetch or pack it again")
        if len(self.raw) == MAX_CHARACTERS:
            self.fail(
                None, f"it is past the limit of {MAX_CHARACTERS:,} characters; build the problem in Python"
            )
        if "\0" in self.raw:
            self.fail(1, "it is not plain text; save it as UTF-8")
        self.text = self.raw.lower().translate(SEPARATORS)
        if "#" in self.text or "%" in self.text:
            self.text = re.sub(r"(?m)(?:^|[ \t])[#%].*", "", self.text)

    def fail(self, line: int | None, cause: str) -> NoReturn:
        raise ValueError(f"{self.path}{f', line {line}' if line else ''}: {cause}.") from None

    def lines(self) -> Iterator["Line"]:
        """The lines that are not blank."""
        number, counted = 1, 0
        for match in re.finditer(r"\S.*", self.text):
            number += self.text.count("\n", counted, match.start())
            counted = match.start()
            yield Line(self, number, match.end(), match[0].split())

    def blank_out(self, pattern: str) -> None:
        """Remove what matches at the start of a line. Lines found before this are no longer valid."""
        self.text = re.sub(rf"\n[ \t]*{pattern}", "\n", "\n" + self.text)[1:]


@dataclass(frozen=True)
class Line:
    source: Source
    number: int
    end: int  # Its place in the text.
    words: list[str]

    def fail(self, cause: str) -> NoReturn:
        self.source.fail(self.number, cause)

    def first_word(self) -> "Line":
        """The line, cut after that word."""
        start = self.source.text.rfind("\n", 0, self.end) + 1
        end = self.source.text.index(self.words[0], start) + len(self.words[0])
        return replace(self, end=end, words=self.words[:1])

    def is_numeric(self, skip: int = 0) -> bool:
        return all(NUMBER.fullmatch(word) for word in self.words[skip:])

    def counts(self, form: str, skip: int = 0) -> list[int]:
        """The whole numbers of a header like `form`, after `skip` words. The first one counts nodes."""
        words = self.words[skip:]
        if len(self.words) != len(form.split()) or not all(
            re.fullmatch(r"\+?[0-9]{1,18}(\.0*)?", w) for w in words
        ):
            self.fail(
                f"expected the header '{form}' with whole numbers, but found {shorten(' '.join(self.words))}"
            )
        counts = [int(word.partition(".")[0]) for word in words]
        if counts[0] > MAX_NEURONS:
            self.fail(f"the header claims {counts[0]:,} nodes, which is past the limit of {MAX_NEURONS:,}")
        return counts


class Table:
    """The rows of numbers under a header, or in a whole file."""

    def __init__(
        self,
        source: Source,
        header: Line | None,
        form: str,
        widths: tuple[int, ...],
        stop: Line | None = None,
    ) -> None:
        self.source, self.header, self.form = source, header, form
        self.body = source.text[header.end if header else 0 : stop.end if stop else None]
        self.values: Floats = np.empty((0, widths[-1]))
        if self.body.strip():
            try:
                self.values = self._parse()
            except ValueError:
                self._explain(widths)
            if self.values.shape[1] not in widths:
                self._explain(widths)
        self.check(np.isfinite(self.values).all(axis=1), "a number is not finite; use finite weights")

    def __len__(self) -> int:
        return len(self.values)

    def _parse(self) -> Floats:
        return np.loadtxt(io.StringIO(self.body), ndmin=2, comments=None)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        lines = enumerate(self.body.split("\n"), self.header.number if self.header else 1)
        return ((number, line.split()) for number, line in lines if line.strip())

    def _explain(self, widths: tuple[int, ...]) -> NoReturn:
        for number, words in self._rows():
            for word in words:
                if not NUMBER.fullmatch(word):
                    hint = f"each line must be '{self.form}'" if self.form else "correct or remove it"
                    self.source.fail(number, f"{shorten(word)} is not a number; {hint}")
            if len(words) not in widths:
                hint = (
                    "; write decimals with a point, and no thousands separators"
                    if len(words) > max(widths)
                    else ""
                )
                self.source.fail(
                    number, f"expected {widths[-1]} numbers, '{self.form}', but found {len(words)}{hint}"
                )
            widths = (len(words),)
        self.source.fail(None, f"its lines cannot be read as '{self.form}'")

    def fail(self, row: int, cause: str) -> NoReturn:
        self.source.fail(next(islice(self._rows(), row, None))[0], cause)

    def check(self, fine: NDArray[np.bool_] | np.bool_, cause: str) -> None:
        if not fine.all():
            self.fail(int(fine.argmin()), cause)

    def check_count(self, count: int, noun: str) -> None:
        if len(self) > count:
            self.fail(
                count, f"the header promises {count} {noun}, but {len(self)} follow; correct the header"
            )
        if len(self) < count:
            last = max(
                (number for number, _ in self._rows()), default=self.header.number if self.header else 1
            )
            self.source.fail(last, f"the data ends after {len(self)} of {count} {noun}; it may be truncated")

    def indices(self, column: int, first: int, count: int, noun: str) -> NDArray[np.int32]:
        """A column of numbers that name `count` things from `first` on, as indices from 0."""
        values = self.values[:, column]
        fine = (values >= first) & (values < first + count) & (values == np.floor(values))
        if not fine.all():
            row = int(fine.argmin())
            self.fail(
                row, f"{noun} {values[row]:.15g} does not exist; they run from {first} to {first + count - 1}"
            )
        return (values - first).astype(np.int32)

    def weights(self) -> Floats:
        """The third column, or ones."""
        return self.values[:, 2] if self.values.shape[1] > 2 else np.ones(len(self))


class Tokens(Table):
    """Numbers that lines may break anywhere, as one column."""

    def __init__(self, source: Source, header: Line, stop: Line | None = None) -> None:
        super().__init__(source, header, "", (1,), stop)

    def _parse(self) -> Floats:
        return np.loadtxt([self.body.replace("\n", " ")], ndmin=1, comments=None)[:, None]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((number, [word]) for number, words in super()._rows() for word in words)


@contextmanager
def blamed(path: Path) -> Iterator[None]:
    """Name the file in the errors of a problem that is built from it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {str(error).removesuffix('.')}.") from None


def find_header(source: Source, form: str) -> Line:
    """The first line that is a `p` line or all numbers. What stands above it is a title."""
    for line in source.lines():
        if line.words[0] == "p" or line.is_numeric():
            return line
    source.fail(1, f"there is no header; the data must start with {form}")


def shorten(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")
