"""A dimod sampler."""

from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from mrem.checks import Seed, real_array, real_number, resolve_seed, streams, whole_number
from mrem.extras import needs
from mrem.jobs import Flag, count_jobs, map_jobs
from mrem.network.matrices import from_entries
from mrem.network.network import assemble
from mrem.network.tables import from_cases, padded
from mrem.problems import Ising, Qubo
from mrem.search.driver import solve

with needs("dimod"):
    import dimod

DEFAULT_SWEEPS = 1000
# dwave-samplers' annealer takes these. mrem sets its own temperatures, so they have no effect.
IGNORED = (
    "beta_range",
    "beta_schedule",
    "beta_schedule_type",
    "num_sweeps_per_beta",
    "randomize_order",
    "proposal_acceptance_criteria",
)
OPTIONS = (
    "num_reads",
    "num_sweeps",
    "time_limit",
    "seed",
    "initial_states",
    "initial_states_generator",
    "interrupt_function",
    "n_jobs",
)


class MREMSampler(dimod.Sampler, dimod.Initialized):
    """Stands in for dwave-samplers' `SimulatedAnnealingSampler`. Each read is an independent `mrem.solve`.

    >>> samples = MREMSampler().sample_qubo({("a", "a"): 1, ("b", "b"): 1, ("a", "b"): -4}, num_reads=3)
    >>> len(samples), float(samples.first.energy)
    (3, -2.0)
    """

    parameters: ClassVar[dict[str, list[str]]] = {name: [] for name in OPTIONS + IGNORED}
    properties: ClassVar[dict[str, Any]] = {}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        *,
        num_reads: int | None = None,
        initial_states: Any = None,
        initial_states_generator: Literal["none", "tile", "random"] = "random",
        seed: Seed = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """Sample a binary quadratic model.

        Parameters
        ----------
        num_reads : int, optional
            By default, one for each initial state, or one.
        num_sweeps : int, optional
            For each read; 1,000 unless there is a time limit.
        time_limit : float, optional
            Seconds for the whole call, shared among the reads.
        initial_states, initial_states_generator
            As in dimod. A read is never worse than its initial state.
        interrupt_function : function, optional
            Called between reads. Returning True ends the call with the reads so far.
        seed : int, optional
        n_jobs : int, optional
            Reads to run at once.
        """
        began, seed, variables = perf_counter(), resolve_seed(seed), _in_order(bqm.variables)
        starts: Any = [None] * (1 if num_reads is None else whole_number("num_reads", num_reads, 1))
        if initial_states is not None:
            given = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, num_reads, seed % 2**31
            )
            starts = given.initial_states.record.sample[
                :, [given.initial_states.variables.index(v) for v in variables]
            ]
        linear, (rows, columns, biases) = bqm.to_numpy_vectors(variables)[:2]
        n = len(linear)
        if bqm.vartype is dimod.SPIN:
            problem: Any = Ising(linear, from_entries(rows, columns, biases, n))
        else:
            everyone = np.arange(n)
            problem = Qubo(
                from_entries(
                    np.append(rows, everyone), np.append(columns, everyone), np.append(biases, linear), n
                )
            )
        reads = self._reads(problem, starts, seed, began, options).astype(np.int8)
        return dimod.SampleSet.from_samples_bqm(
            (reads, variables), bqm, info={"seed": seed}, sort_labels=False
        )

    def sample_dqm(
        self, dqm: dimod.DiscreteQuadraticModel, *, num_reads: int = 1, seed: Seed = None, **options: Any
    ) -> dimod.SampleSet:
        """Sample a discrete quadratic model, with a neuron for each variable. It takes no initial states."""
        began, seed = perf_counter(), resolve_seed(seed)
        vectors = dqm.to_numpy_vectors(return_offset=True)
        linear, (*cases, biases) = real_array("linear biases", vectors.linear_biases), vectors.quadratic
        lengths = np.diff(vectors.case_starts.astype(np.int64), append=len(linear)).astype(np.int32)
        unary = padded(linear, lengths)
        network = assemble(
            from_cases(np.array(cases, np.int64).T, real_array("biases", biases), lengths), unary
        )
        reads = self._reads(network, [None] * whole_number("num_reads", num_reads, 1), seed, began, options)
        samples = reads, dqm.variables
        return dimod.SampleSet.from_samples(samples, "DISCRETE", dqm.energies(samples), info={"seed": seed})

    def _reads(
        self, problem: Any, starts: Any, seed: int, began: float, options: dict[str, Any]
    ) -> NDArray[Any]:
        options = self.remove_unknown_kwargs(**options)
        limit, sweeps, interrupt = map(options.get, ("time_limit", "num_sweeps", "interrupt_function"))
        limit = None if limit is None else real_number("time_limit", limit, positive=True)
        sweeps = (
            (None if limit else DEFAULT_SWEEPS)
            if sweeps is None
            else max(whole_number("num_sweeps", sweeps, 0), 1)
        )
        jobs, seeds, stopped = (
            min(count_jobs(options.get("n_jobs")), len(starts)),
            streams(seed, len(starts)),
            Flag(),
        )
        batches = [
            list(zip(seeds[job::jobs].tolist(), starts[job::jobs], strict=True)) for job in range(jobs)
        ]
        seconds = limit and limit - (perf_counter() - began)
        results = map_jobs(
            partial(_read_batch, problem, sweeps, seconds, interrupt, stopped), batches, jobs, stopped
        )
        return np.array([batch[i] for i in range(len(batches[0])) for batch in results if i < len(batch)])


def _in_order(variables: Any) -> Any:
    """Sorted if they sort, as dimod would have them. Its own sorting takes longer than a short search."""
    labels = list(variables)
    with suppress(TypeError):
        labels = sorted(labels)
    return range(len(labels)) if labels == list(range(len(labels))) else labels


def _read_batch(
    problem: Any, sweeps: int | None, seconds: float | None, interrupt: Any, stopped: Flag, batch: list[Any]
) -> list[NDArray[Any]]:
    began, reads = perf_counter(), []
    for done, (seed, start) in enumerate(batch):
        limit = (
            None if seconds is None else max((seconds - perf_counter() + began) / (len(batch) - done), 1e-6)
        )
        reads.append(
            solve(problem, sweeps=sweeps, time_limit=limit, start=start, seed=seed, n_jobs=1).solution
        )
        if stopped or (interrupt and interrupt()):
            break
    return reads
