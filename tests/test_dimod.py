import unittest
from itertools import product

import dimod
import numpy as np
import pytest
from dimod.testing import assert_sampler_api, assert_sampleset_energies, load_sampler_bqm_tests
from hypothesis import given
from hypothesis import strategies as st
from samples import seeds

from mrem.dimod import MREMSampler

GLASS = dimod.generators.ran_r(1, 150, seed=0)


@load_sampler_bqm_tests(MREMSampler)
class TestDimodContract(unittest.TestCase):
    def test_api(self):
        assert_sampler_api(MREMSampler())


@given(seeds, st.sampled_from(["SPIN", "BINARY"]))
def test_any_labels_offsets_and_vartypes(seed, vartype):
    bqm = dimod.generators.gnp_random_bqm(
        [3, "a", (0, 1), frozenset([2]), 0],
        0.6,
        vartype,
        random_state=seed % 2**32,
        bias_generator=lambda n: np.random.default_rng(seed).normal(size=n),
    )
    samples = MREMSampler().sample(bqm, num_reads=2, seed=seed)
    assert_sampleset_energies(samples, bqm)
    assert (len(samples), samples.vartype) == (2, bqm.vartype)
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(bqm).first.energy)


def test_reads_are_independent_and_repeatable():
    samples, threaded = (
        MREMSampler().sample(GLASS, num_reads=20, num_sweeps=2, seed=1, n_jobs=jobs) for jobs in (1, 2)
    )
    assert_sampleset_energies(samples, GLASS)
    assert np.array_equal(samples.record.sample, threaded.record.sample)
    assert len(samples.aggregate()) > 15


def test_a_read_is_never_worse_than_its_initial_state():
    good = MREMSampler().sample(GLASS, num_reads=3, time_limit=0.05).change_vartype("BINARY", inplace=False)
    shuffled = good.record.sample[:, ::-1], list(good.variables)[::-1]
    again = MREMSampler().sample(GLASS, initial_states=shuffled, num_sweeps=1)
    assert (again.record.energy <= good.record.energy).all()


def test_the_options_of_the_annealer_are_taken():
    samples = MREMSampler().sample(GLASS, num_reads=9, beta_range=(1, 2), interrupt_function=lambda: True)
    assert len(samples) == 1
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        MREMSampler().sample(GLASS, colour="red")


def test_inside_composites():
    sampler = dimod.TruncateComposite(dimod.TrackingComposite(MREMSampler()), 2)
    assert sampler.sample_ising({"a": 1}, {("a", "b"): 2}, num_reads=5).record.energy.tolist() == [-3, -3]
    assert dimod.HigherOrderComposite(MREMSampler()).sample_hising({}, {(0, 1, 2): 1}).first.energy == -1


@given(seeds, st.lists(st.integers(1, 4), max_size=4))
def test_discrete_models(seed, cases):
    rng, dqm = np.random.default_rng(seed), dimod.DiscreteQuadraticModel()
    names = [dqm.add_variable(count, label=("v", -i)) for i, count in enumerate(cases)]
    dqm.offset = 2.5
    for u, a in zip(names, cases, strict=True):
        dqm.set_linear(u, rng.normal(size=a))
        for v, b in zip(names, cases, strict=True):
            if u != v and rng.random() < 0.4:
                dqm.set_quadratic(u, v, rng.normal(size=(a, b)) * rng.integers(2, size=(a, b)))
    everything = np.array(list(product(*map(range, cases))), int), names
    assert MREMSampler().sample_dqm(dqm, num_reads=2).first.energy == pytest.approx(
        dqm.energies(everything).min()
    )


def test_each_energy_stands_beside_its_own_sample():
    samples = MREMSampler().sample_qubo({(0, 0): -1, (1, 1): -2, (0, 1): 7}, num_reads=20, num_sweeps=1)
    energies = {(0, 0): 0, (1, 0): -1, (0, 1): -2, (1, 1): 4}
    assert [row.energy for row in samples.data()] == [
        energies[row.sample[0], row.sample[1]] for row in samples.data()
    ]
