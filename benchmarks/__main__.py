"""Run the suites named on the command line, or all, and print their tables as Markdown."""

import argparse
from importlib import import_module

from threadpoolctl import threadpool_limits

SUITES = {
    "gset": "cuts",
    "generated": "cuts",
    "qubo": "cuts",
    "records": "cuts",
    "descent": "networks",
    "overheads": "networks",
    "capacity": "models",
    "recall": "models",
    "tank": "models",
    "tours": "permutations",
    "tour_records": "permutations",
    "four_ways": "permutations",
    "qap": "permutations",
    "inertia": "clusters",
    "limited": "clusters",
    "cluster_scale": "clusters",
    "comparison": "clusters",
}

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
chosen = parser.parse_args().suites or list(SUITES)
if unknown := set(chosen) - set(SUITES):
    parser.error(f"there is no suite {unknown.pop()!r}; choose from {', '.join(SUITES)}")
for name in chosen:
    suite = getattr(import_module(f"benchmarks.{SUITES[name]}"), name)
    with threadpool_limits(1):
        suite()
