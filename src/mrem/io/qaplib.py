"""Quadratic assignment problems in QAPLIB's format."""

from mrem.io.numbers import Tokens
from mrem.io.text import PathLike, Source, blamed, find_header
from mrem.problems import Qap


def read_qaplib(path: PathLike) -> Qap:
    """Read n, then the n×n flows, then the n×n distances. Line breaks may fall anywhere.

    >>> _ = Path("two.dat").write_text("2\\n\\n0 3\\n1 0\\n\\n0 2\\n5 0\\n")
    >>> mrem.solve(read_qaplib("two.dat")).objective
    11.0
    """
    source = Source(path)
    header = find_header(source, "the number of facilities").first_words(1)
    [n], numbers = header.counts("facilities"), Tokens(source, header)
    numbers.check_count(2 * n * n, f"numbers (two {n}×{n} matrices)")
    with blamed(source.path):
        return Qap(*numbers.values.reshape(2, n, n))
