"""Max-cut and QUBO: races against the annealers, and the distance to the records."""

from collections.abc import Iterable
from functools import partial

from benchmarks import quadratic
from benchmarks.annealers import best_mark
from benchmarks.quadratic import Instance
from benchmarks.race import mrem_mark, print_race, print_table, time_to_match


def race_annealers(title: str, instances: Iterable[Instance], seconds: float) -> None:
    def races():
        for instance in instances:
            peer = best_mark(instance, seconds)
            ours = time_to_match(instance.problem, instance.cost, peer)
            yield instance.name, instance.shown(peer.cost), peer, ours

    print_race(title, races())


def gset() -> None:
    race_annealers("Gset", quadratic.gset(), 1)


def generated() -> None:
    race_annealers("Generated weights", quadratic.generated(seed=2027), 0.5)


def qubo() -> None:
    race_annealers("QUBO files", quadratic.qubo_files(), 1 / 16)


def records() -> None:
    def rows(k, table):
        for instance in quadratic.gset(table):
            cut = -mrem_mark(
                partial(instance.problem, k), instance.cost, 10, [0], target=-instance.least
            ).cost
            yield (
                instance.name,
                f"{-instance.least:.0f}",
                f"{cut:.0f}",
                f"{100 + 100 * cut / instance.least:.2f}",
            )

    for k, table in ((2, "best_known.csv"), (3, "best_known_k3.csv")):
        print_table(f"Max-{k}-cut in 10 s", ("graph", "record", "mrem", "% short"), rows(k, table))
