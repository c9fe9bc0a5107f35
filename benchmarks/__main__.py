"""Run the suites named on the command line, or all, and print their tables as Markdown."""

import argparse
from importlib import import_module

from threadpoolctl import threadpool_limits

MODULES = {
    "cuts": ("gset", "generated", "qubo", "records"),
    "networks": ("descent", "overheads"),
    "kernels": ("updates", "dask"),
    "models": ("capacity", "recall", "tank"),
    "permutations": ("tours", "tour_records", "four_ways", "qap"),
    "clusters": ("inertia", "limited", "cluster_scale", "comparison"),
    "tables": ("colouring", "labelling", "cost_tables", "one_hot", "sampler"),
    "fresh": ("fresh",),
    "interfaces": ("readers", "commands", "scaling"),
}
SUITES = {suite: module for module, suites in MODULES.items() for suite in suites}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    chosen = parser.parse_args().suites or list(SUITES)
    if unknown := set(chosen) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()!r}; choose from {', '.join(SUITES)}")
    for name in chosen:
        suite = getattr(import_module(f"benchmarks.{SUITES[name]}"), name)
        with threadpool_limits(1):
            suite()
