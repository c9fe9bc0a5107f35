"""Moves in which any set of neurons may take part. A minimum cut finds the best set."""

import numpy as np

from mrem.checks import Codes
from mrem.network.form import Form
from mrem_ext.fusion import Fusion

WORK_SECONDS = 3e-9  # Of the kernel's unit of work.
UP, DOWN, WHOLE = -1, -2, -3  # Any other move is a state, which it offers to every neuron.


class Fuser:
    """Works off a list of moves, a slice at a time.

    UP and DOWN offer each neuron its next state. WHOLE, for two states, chooses among all assignments.
    """

    def __init__(self, form: Form) -> None:
        self.form, self.fusion = form, Fusion(form.view)
        self.moves: list[int] = []
        self.choices: tuple[Codes, Codes] | None = None  # Of the cut in hand.
        self.seconds = 0.0  # Of all its work, by an estimate that is the same on every machine.
        self.proven = False  # Whether the last answer is optimal.

    def advance(self, state: Codes, seconds: float) -> Codes | None:
        """Work on the first move, from `state`. Return its outcome once that is known."""
        before = self.fusion.work
        if self.choices is None:
            self.choices = self._choices(self.moves[0], state)
            self.fusion.begin(*self.choices)
        done = self.fusion.advance(int(seconds / WORK_SECONDS))
        self.seconds += WORK_SECONDS * (self.fusion.work - before)
        if not done:
            return None
        (kept, taken), self.choices = self.choices, None
        self.proven = self.moves.pop(0) == WHOLE and self.fusion.exact
        return np.where(self.fusion.movers(), taken, kept)

    def _choices(self, move: int, state: Codes) -> tuple[Codes, Codes]:
        if move == WHOLE:
            return self._offer(np.zeros_like(state), state), self._offer(np.ones_like(state), state)
        offers = np.full_like(state, move) if move >= 0 else state + (1 if move == UP else -1)
        return state, self._offer(offers.clip(0, self.form.k - 1), state)

    def _offer(self, offers: Codes, state: Codes) -> Codes:
        if not self.form.restricted:
            return offers
        return np.where(self.form.unary[np.arange(len(state)), offers] < np.inf, offers, state)
