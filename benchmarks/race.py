"""Time to equal quality, and the tables that report it."""

import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import geometric_mean, mean
from time import perf_counter
from typing import Any

import mrem

STEP = 2**0.25  # From one time limit to the next.


@dataclass
class Mark:
    """A mean cost over the seeds, and the time that a call took."""

    name: str
    seconds: float
    cost: float


def seeds_for(peer_seconds: float) -> range:
    """Short runs vary most and cost least, so they get more seeds."""
    return range(min(max(round(4 / peer_seconds), 5), 32))


def timed(function: Callable, *args: Any, **kwargs: Any) -> tuple[float, Any]:
    start = perf_counter()
    value = function(*args, **kwargs)
    return perf_counter() - start, value


def measure(script: str) -> list[float]:
    """The numbers that a script prints, in a process of its own, and its peak MiB, by Linux."""
    script += "\nprint(int(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0]) / 1024)"
    return [float(word) for word in subprocess.check_output([sys.executable, "-c", script]).split()]


def mrem_mark(build: Callable, cost: Callable, seconds: float, seeds: Iterable[int], **options: Any) -> Mark:
    """Whole `solve` calls, each on a new problem."""
    runs = [timed(mrem.solve, build(), time_limit=seconds, seed=seed, **options) for seed in seeds]
    return Mark("mrem", mean(took for took, _ in runs), mean(cost(result.solution) for _, result in runs))


def time_to_match(
    build: Callable, cost: Callable, peer: Mark, lead: float = 1000, seeds: range | None = None
) -> Mark:
    return climb(
        lambda seconds: mrem_mark(build, cost, seconds, seeds or seeds_for(peer.seconds)), peer, lead
    )


def climb(mark_at: Callable[[float], Mark], peer: Mark, lead: float = 1000) -> Mark:
    """The first of a rising ladder of time limits at which mrem is as good as `peer`.

    The next rung must be as good too, so that one lucky rung does not count. A mark of infinite time
    says that four times the peer's time was not enough.
    """
    seconds, first = max(peer.seconds / lead, 2e-5), None
    while seconds < 4 * peer.seconds:
        mark = mark_at(seconds)
        if mark.cost > peer.cost + 1e-11 * abs(peer.cost):
            first = None
        elif first is None:
            first = mark
        else:
            return first
        seconds *= STEP
    return first or Mark("mrem", float("inf"), mark.cost)


def show_seconds(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Print Markdown, a row as soon as it is known."""
    header = list(header)
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_race(title: str, races: Iterable[tuple[str, str, Mark, Mark]]) -> None:
    """Each race is an input's name, the objective to reach, the peer's mark and mrem's."""
    ratios = []

    def rows():
        for name, objective, peer, ours in races:
            ratios.append(peer.seconds / ours.seconds)
            yield (
                name,
                peer.name,
                objective,
                *map(show_seconds, (peer.seconds, ours.seconds)),
                f"{ratios[-1]:.1f}",
            )

    print_table(title, ("input", "best peer", "its objective", "its time", "mrem's time", "ratio"), rows())
    average = geometric_mean(ratios) if min(ratios) > 0 else 0
    print(f"\nGeometric mean **{average:.1f}**, worst **{min(ratios):.1f}**.", flush=True)
