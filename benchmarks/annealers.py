"""The peer annealers, each as a function of sweeps, reads and a seed."""

from collections.abc import Callable
from functools import partial
from statistics import mean, median

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler
from scipy import sparse

from benchmarks.quadratic import Instance
from benchmarks.race import Mark, seeds_for, timed

TINY = Instance("tiny", sparse.csr_array([[0.0, 1.0], [0.0, 0.0]]), True)


def to_bqm(instance: Instance) -> dimod.BinaryQuadraticModel:
    pairs = sparse.triu(instance.upper, 1).tocoo()
    return dimod.BQM.from_numpy_vectors(
        instance.upper.diagonal(),
        (pairs.row, pairs.col, pairs.data),
        0,
        "SPIN" if instance.is_cut else "BINARY",
    )


def dwave(instance: Instance) -> Callable:
    return partial(SimulatedAnnealingSampler().sample, to_bqm(instance))


def jij(instance: Instance) -> Callable:
    bqm = to_bqm(instance)
    model = openjij.BinaryQuadraticModel(dict(bqm.linear), dict(bqm.quadratic), 0, bqm.vartype, sparse=True)
    return partial(openjij.SASampler().sample, model, sparse=True)


class Annealer:
    """One peer on one instance, with one long read or several short ones.

    Its time leaves out all set-up that grows with the model: a call of one sweep on this model is taken
    off, and one on a model of two variables is put back.
    """

    def __init__(self, name: str, build: Callable, instance: Instance, reads: int) -> None:
        self.name, self.instance, self.reads = f"{name} ×{reads}", instance, reads
        self.sample = build(instance)
        self.floor = _least_call(build(TINY), 9)
        self.conversion = max(_least_call(self.sample, 3) - self.floor, 0)
        self.sweep_seconds = 2e-8 * instance.upper.shape[0] * reads + 1e-9 * instance.upper.nnz

    def once(self, seconds: float, seed: int) -> tuple[float, float]:
        sweeps = max(2, round((seconds - self.floor) / self.sweep_seconds))
        took, samples = timed(self.sample, num_sweeps=sweeps, num_reads=self.reads, seed=seed + 1)
        took = max(took - self.conversion, self.floor)
        self.sweep_seconds = max((took - self.floor) / sweeps, self.sweep_seconds / 4)
        best = samples.first.sample
        return took, self.instance.cost(np.array([best[i] > 0 for i in range(len(best))], int))

    def mark(self, seconds: float) -> Mark:
        self.once(seconds / 4, 0)  # To learn its pace.
        times, costs = zip(*(self.once(seconds, seed) for seed in seeds_for(seconds)), strict=True)
        return Mark(self.name, median(times), mean(costs))


def _least_call(sample: Callable, repeats: int) -> float:
    return min(timed(sample, num_sweeps=1, num_reads=1, seed=1)[0] for _ in range(repeats))


def best_mark(instance: Instance, seconds: float = 1.0) -> Mark:
    """The best mean cost of any peer in `seconds`. While that is the record, the budget is halved."""
    peers = [
        Annealer(*peer, instance, reads) for peer in (("dwave", dwave), ("OpenJij", jij)) for reads in (1, 8)
    ]
    while True:
        marks = []
        for peer in peers:
            marks.append(peer.mark(seconds))
            if marks[-1].cost <= instance.least and seconds > 2 * peer.floor:
                break
        else:
            return min(marks, key=lambda mark: (mark.cost, mark.seconds))
        peers.sort(key=lambda other: other is not peer)  # It is the likeliest to be there again.
        seconds /= 2
