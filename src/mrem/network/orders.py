"""The order in which a run updates its neurons, and how long it may go on."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from mrem.checks import Codes, one_of, whole_number
from mrem.network.names import Names, as_list
from mrem_ext.walk import ORDERS

OrderLike = str | Iterable[Hashable]

# Default caps, for runs whose energy can rise. Others always end.
MAX_SWEEPS = 1000
MAX_SYNCHRONOUS_STEPS = 10_000
UNLIMITED = 2**63 - 1


class Order(NamedTuple):
    kind: int  # An index into ORDERS.
    sequence: Codes
    max_steps: int

    @classmethod
    def of(cls, order: OrderLike, neurons: Names, max_steps: int | None, can_rise: bool) -> "Order":
        kind, sequence = "sequence", np.arange(len(neurons), dtype=np.int32)
        if not isinstance(order, str):
            sequence = _sequence(order, neurons)
        elif one_of("order", order, ("cyclic", *ORDERS[1:])) != "cyclic":
            kind = order
        if max_steps is not None:
            max_steps = min(whole_number("max_steps", max_steps, 0), UNLIMITED)
        elif kind == "synchronous":
            max_steps = MAX_SYNCHRONOUS_STEPS
        else:
            max_steps = MAX_SWEEPS * len(sequence) if can_rise else UNLIMITED
        return cls(ORDERS.index(kind), sequence, max_steps)

    @classmethod
    def cyclic(cls, n: int) -> "Order":
        return cls(ORDERS.index("sequence"), np.arange(n, dtype=np.int32), UNLIMITED)


def _sequence(order: Iterable[Hashable], neurons: Names) -> Codes:
    try:
        picks = as_list(order)
    except TypeError:
        raise TypeError(
            f"order={order!r} is neither the name of an order nor a sequence of neurons."
        ) from None
    if not picks and len(neurons):
        raise ValueError("order is empty; list the neurons to update.")
    codes = neurons.codes(picks)
    if (codes < 0).any():
        raise ValueError(f"order names neuron {picks[codes.argmin()]!r}, which is not among {neurons}.")
    return codes
