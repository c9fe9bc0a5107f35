"""The limits on size, which are checked before any large array is made."""

import numpy as np

MAX_NEURONS = 50_000_000
MAX_STATES = 10_000
MAX_CELLS = 500_000_000  # Neurons times states: 4 GB for each array of that shape.


def check_size(n: int, k: int) -> None:
    """Refuse a network of n neurons and k states if it is past a limit, or if its arrays would not fit."""
    for value, limit, what in (
        (n, MAX_NEURONS, "neurons"),
        (k, MAX_STATES, "states"),
        (n * k, MAX_CELLS, "neurons times states"),
    ):
        if value > limit:
            raise ValueError(f"{value:,} {what} is past the limit of {limit:,}; split or shrink the problem.")
    check_memory(n * (40 + 18 * k) + 24 * k * k, "A problem of this size")


def check_memory(size: float, what: str) -> None:
    """Refuse work that needs `size` more bytes than the system would grant.

    Asked for all at once, the system refuses what it cannot back. Asked array by array, it would agree,
    and kill the process later. Pages that are never touched cost nothing.
    """
    try:
        if size > 2**24:
            np.empty(int(min(size, 2**62)), np.uint8)
    except MemoryError:
        raise ValueError(
            f"{what} needs about {size / 2**30:,.1f} GiB of memory, more than this process can get; "
            "split or shrink the problem."
        ) from None
