"""Text files of numbers, with errors that name the file and the line."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from mrem.checks import Floats
from mrem.limits import check_memory, check_size

PathLike = str | os.PathLike[str]

MAX_CHARACTERS = 2**31
BLOCK_CHARACTERS = 2**16
PLAIN = bytes.maketrans(b',;|"\f\v' + ascii_uppercase.encode(), b" " * 6 + ascii_lowercase.encode())
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)


class Source:
    """A file's `raw` text. `text` is in lower case, with spaces for separators and no `#` or `%` comments."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        try:
            self.raw = "".join(self._read())
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            self.fail(None, f"it is not a whole gzip file ({error}); fetch or pack it again")
        if "\0" in self.raw:
            self.fail(1, "it is not plain text; save it as UTF-8")

    def _read(self) -> Iterator[str]:
        opener, length = gzip.open if self.path.suffix.lower() == ".gz" else open, 0
        with opener(self.path, "rt", encoding="utf-8-sig", errors="replace") as file:
            while block := file.read(2**20):
                length += len(block)
                if length > MAX_CHARACTERS:
                    self.fail(
                        None, f"it is past the limit of {MAX_CHARACTERS:,} characters; use Python's arrays"
                    )
                check_memory(10 * length, f"Reading {self.path}")
                yield block

    @cached_property
    def text(self) -> str:
        text = self.raw.replace("\xa0", " ").encode().translate(PLAIN).decode()
        for mark in "#%":
            text = re.sub(rf"{mark}(?<!\S{mark}).*", "", text) if mark in text else text
        return text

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
        self.text = re.sub(rf"\n(?!\d)[ \t]*{pattern}", "\n", "\n" + self.text)[1:]


@dataclass(frozen=True)
class Line:
    source: Source
    number: int
    end: int  # Its place in the text.
    words: list[str]

    def fail(self, cause: str) -> NoReturn:
        self.source.fail(self.number, cause)

    def first_words(self, count: int) -> "Line":
        """The line, cut after these."""
        end = self.source.text.rfind("\n", 0, self.end) + 1
        for word in self.words[:count]:
            end = self.source.text.index(word, end) + len(word)
        return replace(self, end=end, words=self.words[:count])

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
        try:
            check_size(counts[0], 1)
        except ValueError as error:
            self.fail(f"the header claims too many nodes: {str(error).removesuffix('.')}")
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
        if self.body and not self.body.isspace():
            try:
                self.values = self._parse()
            except ValueError:
                self._explain(widths)
            if self.values.shape[1] not in widths:
                self._explain(widths)
        self.check(np.isfinite(self.values), "a number is not finite; use finite weights")

    def __len__(self) -> int:
        return len(self.values)

    def _parse(self) -> Floats:
        return np.concatenate(
            [_load(block, block.split("\n")) for block in _blocks(self.body, "\n")], dtype=float
        )

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        lines = enumerate(self.body.split("\n"), self.header.number if self.header else 1)
        return ((number, line.split()) for number, line in lines if line.strip())

    def _hint(self) -> str:
        return f"each line must be '{self.form}'"

    def _explain(self, widths: tuple[int, ...]) -> NoReturn:
        for number, words in self._rows():
            for word in words:
                if not NUMBER.fullmatch(word):
                    self.source.fail(number, f"{shorten(word)} is not a number; {self._hint()}")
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

    def check(self, fine: NDArray[np.bool_], cause: str) -> None:
        if not fine.all():
            self.fail(int(np.argwhere(~fine)[0, 0]), cause)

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
        values = self.values[:, column].copy()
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

    def __init__(
        self, source: Source, header: Line, stop: Line | None = None, hint: str = "correct or remove it"
    ) -> None:
        self.hint = hint
        super().__init__(source, header, "number", (1,), stop)

    def _hint(self) -> str:
        return self.hint

    def _parse(self) -> Floats:
        blocks = _blocks(self.body.replace("\n", " "), " ")
        return np.concatenate([_load(block, [block]).T for block in blocks], dtype=float)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((number, [word]) for number, words in super()._rows() for word in words)


def _blocks(text: str, separator: str) -> Iterator[str]:
    """Pieces that fit the cache, between which Ctrl-C is heard."""
    start = 0
    while start < len(text):
        stop = text.find(separator, start + BLOCK_CHARACTERS) + 1 or len(text)
        if not (block := text[start:stop]).isspace():
            yield block
        start = stop


def _load(block: str, lines: list[str]) -> NDArray[Any]:
    """Integers are read in half the time, so they are tried first."""
    if "." not in block and "e" not in block and "n" not in block:
        with suppress(ValueError):
            whole = np.loadtxt(lines, np.int64, ndmin=2, comments=None)
            if whole.min() > -(2**62) and whole.max() < 2**62:  # An older NumPy lets larger ones overflow.
                return whole
    return np.loadtxt(lines, ndmin=2, comments=None)


@contextmanager
def blamed(path: Path) -> Iterator[None]:
    """Name the file in the errors of a problem that is built from it."""
    try:
        yield
    except ValueError as error:
        raise type(error)(f"{path}: {str(error).removesuffix('.')}.") from None


def find_header(source: Source, form: str) -> Line:
    """The first line that is a `p` line or all numbers. What stands above it is a title."""
    for line in source.lines():
        if line.words[0] == "p" or line.is_numeric():
            return line
    source.fail(1, f"there is no header; the data must start with {form}")


def shorten(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")
