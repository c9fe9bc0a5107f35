"""Runs of the paper's dynamics: their options, their results, and the call to the kernel."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrem.checks import Codes, Floats, one_of, whole_number
from mrem.jobs import Flag, map_jobs
from mrem.network.form import Form
from mrem.network.names import Names, as_list
from mrem_ext.dynamics import ORDERS, STOPS, Runner

RULES = ("full", "simplified", "step")
Order = str | Iterable[Hashable]

# Default caps, for runs whose energy can rise. Others always end.
MAX_SWEEPS = 1000
MAX_SYNCHRONOUS_STEPS = 10_000
UNLIMITED = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Run:
    """The end of one run.

    Attributes
    ----------
    state : (n,) array
        The final state, as values of the network's `states`.
    energy : float
        Its energy, recomputed in float64.
    steps : int
        How many steps were taken.
    last_change : int
        The step of the last move, counted from 1; 0 if nothing moved.
    stop : str
        ``"converged"`` if no neuron can move, ``"cycle"`` if the run repeats itself, or ``"max_steps"``.
    energies : (steps + 1,) array or None
        With ``trace=True``, the energy at the start and after each step.
    """

    state: NDArray[Any]
    energy: float
    steps: int
    last_change: int
    stop: str
    energies: Floats | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Runs:
    """The fields of `Run`, stacked along a first axis. Indexing gives one `Run`.

    Shorter traces are padded with their last energy.
    """

    state: NDArray[Any]
    energy: Floats
    steps: NDArray[np.int64]
    last_change: NDArray[np.int64]
    stop: NDArray[np.str_]
    energies: Floats | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.energy)

    def __getitem__(self, index: int) -> Run:
        steps = int(self.steps[index])
        trace = None if self.energies is None else self.energies[index, : steps + 1]
        energy, last_change = float(self.energy[index]), int(self.last_change[index])
        return Run(self.state[index], energy, steps, last_change, str(self.stop[index]), trace)


@dataclass(frozen=True)
class Dynamics:
    """The checked options of a run."""

    form: Form
    scores: Form  # What picks the moves: `form`, except under the simplified rule.
    order: int
    sequence: Codes
    adjacent: bool
    max_steps: int
    trace: bool

    @classmethod
    def of(
        cls,
        form: Form,
        scores: Form,
        neurons: Names,
        order: Order,
        rule: str,
        max_steps: int | None,
        trace: bool,
    ) -> "Dynamics":
        kind, sequence = "sequence", np.arange(form.n, dtype=np.int32)
        if not isinstance(order, str):
            sequence = _sequence(order, neurons)
        elif one_of("order", order, ("cyclic", *ORDERS[1:])) != "cyclic":
            kind = order
        if max_steps is not None:
            max_steps = min(whole_number("max_steps", max_steps, 0), UNLIMITED)
        elif kind == "synchronous":
            max_steps = MAX_SYNCHRONOUS_STEPS
        else:
            max_steps = UNLIMITED if scores is form else MAX_SWEEPS * len(sequence)
        return cls(form, scores, ORDERS.index(kind), sequence, rule == "step", max_steps, bool(trace))

    def run(self, start: Codes | None, seeds: NDArray[np.uint64], states: Names, n_jobs: int = 1) -> Runs:
        """One run for each seed, from `start` or a random state."""
        cancelled = Flag()
        if n_jobs == 1:
            codes, energy, steps, last_change, stop, traces = self._run_batch(start, cancelled, seeds)
        else:
            batches = np.array_split(seeds, n_jobs)
            results = map_jobs(partial(self._run_batch, start, cancelled), batches, n_jobs, cancelled)
            *parts, lists = zip(*results, strict=True)
            codes, energy, steps, last_change, stop = map(np.concatenate, parts)
            traces = [trace for batch in lists for trace in batch]
        energies = _stack(traces) if self.trace else None
        return Runs(states.decode(codes), energy, steps, last_change, np.array(STOPS)[stop], energies)

    def _run_batch(self, start: Codes | None, cancelled: Flag, seeds: NDArray[np.uint64]) -> tuple[Any, ...]:
        codes = np.empty((len(seeds), self.form.n), np.int32)
        if not self.form.n:
            zeros = np.zeros(len(seeds), np.int64)
            return codes, zeros * 0.0, zeros, zeros, zeros, [np.zeros(1)] * len(seeds)
        if start is not None:
            codes[:] = start
        views = self.form.view, self.scores.view, self.form.fields if self.scores is self.form else None
        runner = Runner(
            *views, self.order, self.sequence, self.adjacent, self.max_steps, self.trace, cancelled
        )
        return codes, *runner.run(codes, start is None, seeds)


def descend(form: Form, codes: Codes) -> bool:
    """Run the full rule in cyclic order until it converges, in place. Say whether anything moved."""
    if not form.n:
        return False
    cyclic = np.arange(form.n, dtype=np.int32)
    runner = Runner(form.view, form.view, None, ORDERS.index("sequence"), cyclic, False, UNLIMITED, False)
    return runner.descend(codes)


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


def _stack(traces: list[Floats]) -> Floats:
    stacked = np.empty((len(traces), max(map(len, traces), default=1)))
    for row, trace in zip(stacked, traces, strict=True):
        row[: len(trace)], row[len(trace) :] = trace, trace[-1]
    return stacked
