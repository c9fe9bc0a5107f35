"""Tables as a spreadsheet should get them."""

import csv
import io
from collections.abc import Iterable, Sequence

from mrem.io.cells import NUMBER


def as_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    file = io.StringIO()
    writer = csv.writer(file, delimiter="," if delimiter == " " else delimiter, lineterminator="\n")
    writer.writerows(map(_inert, map(str, row)) for row in rows)
    text = file.getvalue()
    return text if text.isascii() else "\ufeff" + text  # Excel needs the mark.


def _inert(cell: str) -> str:
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(cell) else cell
