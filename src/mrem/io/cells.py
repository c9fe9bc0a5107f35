"""What counts as a number in a spreadsheet's cell, and how a plain table is read at once."""

import io
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrem.io.text import blocks

NUMBER = re.compile(r"[-+−]?(\d+([.,]\d+|\.)?|\.\d+)([eE][-+]?\d+)?°?", re.ASCII)
# What is meant as a number, at least. A date such as 5.1.2024 is not.
NUMERIC = re.compile(r"(?!\d\d?\.\d\d?\.\d)[-+−(]?[$€£]?\.?\d[\d\s,.']*([eE][-+]?\d+)?[-%°)$€£]?")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
PLAIN = str.maketrans(",−", ".-", "°")
NOT_SPACES = "#`\t\v\f\x1c\x1d\x1e\x1f"  # Among spaces, NumPy and `Sheet` take these differently.
SWAPPED_MARKS = bytes.maketrans(b",.", b".,")


def count_numbers(cells: Sequence[str]) -> int:
    return sum(NUMBER.fullmatch(cell) is not None for cell in cells)


def words_of(title: str) -> list[str]:
    return re.findall("[a-z]+", title.lower())


def has_decimal_commas(numbers: Sequence[str], delimiter: str) -> bool:
    """Whether there are commas in these numbers, which cannot be meant to mark thousands."""
    return any("," in cell and (delimiter == ";" or not THOUSANDS.fullmatch(cell)) for cell in numbers)


def swap_marks(text: str) -> str:
    return text.encode().translate(SWAPPED_MARKS).decode()


def read_columns(body: str, first: Sequence[str], delimiter: str) -> list[NDArray[Any]] | None:
    """The columns of a table whose rows are all like the `first`, as numbers or as text; or else None.

    This is the usual case, and NumPy reads it ten times as fast as `csv` does.
    """
    kinds = [float if NUMBER.fullmatch(cell) else object for cell in first]
    spaced = delimiter == " "
    if float not in kinds or (spaced and (not body.isascii() or any(mark in body for mark in NOT_SPACES))):
        return None
    if not spaced and '"' in body and ' "' in body:  # NumPy takes a quote after a space for text.
        return None
    numbers = [cell for cell in first if NUMBER.fullmatch(cell)]
    swapped = delimiter != "," and has_decimal_commas(numbers, delimiter)
    try:
        table = np.loadtxt(
            chain.from_iterable(io.StringIO(swap_marks(b) if swapped else b) for b in blocks(body, "\n")),
            [(str(column), kind) for column, kind in enumerate(kinds)],
            comments=None,
            delimiter=None if spaced else delimiter,
            quotechar='"',
            ndmin=1,
        )
    except ValueError:
        return None
    columns = [table[str(column)] for column in range(len(kinds))]
    for column, kind in zip(columns, kinds, strict=True):
        if kind is float and not np.isfinite(column).all():
            return None
        if kind is object and swapped:
            column[:] = swap_marks("\0".join(column.tolist())).split("\0")
    return columns
