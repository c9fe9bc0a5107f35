"""How an annealer spends its budget: a sequence of coolings, placed by the share of the budget spent.

The budget is cut into stages, each four times as long as the one before, so that a search stopped at
any moment has just finished a stage of at least a quarter of its time. A stage starts with anneals from
random states. It ends with short reheats of the best state, which mend local faults; on grids they
bring most of the gain.

Temperatures are in units of the typical cost of leaving a local minimum.
"""

import math
from typing import NamedTuple

HOT, COLD = 0.32, 0.045
REHEATS = (0.12, 0.28)  # The range of their peaks.
ANNEALING_SHARE = 0.7
GROWTH = 4


class Cooling(NamedTuple):
    fresh: bool  # Whether it starts from a random state, or else from the best.
    hot: float
    cold: float
    begin: float
    end: float

    def temperature(self, spent: float) -> float:
        return self.hot + (self.cold - self.hot) * min((spent - self.begin) / (self.end - self.begin), 1)


def next_cooling(spent: float, per_sweep: float, count: int, n: int, shortest: float) -> Cooling:
    """The cooling to start now, after `count` others. Under `shortest` sweeps, overheads would dominate."""
    least = shortest * per_sweep
    spent = min(spent, 1 - per_sweep / 2, 1 - 1e-12)
    begin, end = 1 / GROWTH, 1.0
    while spent + least / 2 < begin >= 16 * least:
        begin, end = begin / GROWTH, begin
    if begin < 16 * least:
        begin = 0
    sweeps = (end - begin) / per_sweep
    turn = end if sweeps < 8 * shortest else begin + ANNEALING_SHARE * (end - begin)
    if spent + least / 2 < turn or not count:
        # A small network is soon annealed as well as it can be; then more tries beat slower ones.
        length = max(math.sqrt(sweeps * (n / 60) ** 2) * per_sweep, least)
        stop = spent + max(turn - spent, per_sweep) / max(round((turn - spent) / length), 1)
        if count < 3 or count % 3 or stop - spent > (end - begin) / 4:
            return Cooling(True, HOT, COLD, spent, stop)
        # No one range suits every landscape, so some of many tries use others.
        return Cooling(
            True, HOT * 2 ** (2.5 * _spread(count) - 1), COLD / 8 ** _spread(2 * count), spent, stop
        )
    length = max(1.5 * math.sqrt(sweeps) * per_sweep, least)
    peak = REHEATS[0] + (REHEATS[1] - REHEATS[0]) * _spread(count)
    return Cooling(False, peak, COLD, spent, min(spent + length, 1))


def _spread(count: int) -> float:
    """Numbers that cover 0 to 1 evenly, however many are taken."""
    return count * 0.6180339887498949 % 1
