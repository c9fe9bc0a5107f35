"""Each discrete model against its textbook energy."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import seeds
from scipy import sparse

from mrem import models, solve

matrices = st.sampled_from([np.array, np.ndarray.tolist, sparse.csr_array])


@given(seeds, st.integers(2, 6), matrices)
def test_textbook_energies(seed, k, matrix):
    rng = np.random.default_rng(seed)
    W, theta = rng.normal(size=(3, 3)), rng.normal(size=3)
    H = W + W.T + 1j * (W - W.T)
    roots = np.exp(2j * np.pi * np.arange(k) / k)
    for net, states, energy in [
        (models.hopfield(matrix(W), theta), [-1, 1], lambda s: -s @ W @ s / 2 + theta @ s),
        (models.hopfield(matrix(W), 2, states=(0, 1)), [0, 1], lambda s: -s @ W @ s / 2 + 2 * s.sum()),
        (models.potts(matrix(W), k), range(k), lambda s: -W[s[:, None] == s].sum() / 2),
        (models.q_ising(matrix(W), k, gain=0.3), np.linspace(-1, 1, k), lambda s: (0.3 * s - s @ W / 2) @ s),
        (models.phasor(matrix(W), k), roots, lambda s: -(s.conj() @ W @ s).real / 2),
        (models.phasor(matrix(H), k), roots, lambda s: -(s.conj() @ H @ s).real / 2),
        (models.maren(matrix(W), k), range(1, k + 1), lambda s: (W * np.sign(s[:, None] - s)).sum()),
    ]:
        assert np.allclose(net.states, states)
        state = rng.choice(net.states, 3)
        assert net.energy(state) == pytest.approx(energy(state))


def test_phasor_states_may_be_computed_by_the_user():
    net = models.phasor([[0, 1], [1, 0]], 6)
    assert net.energy(np.exp(2j * np.pi * np.array([4, 5]) / 6)) == pytest.approx(-0.5)
    assert net.energy([1, np.exp(1j * np.pi)]) == 1
    assert models.q_ising([[0, 1], [1, 0]], 4).energy(np.linspace(-1, 1, 4)[1:3]) == pytest.approx(1 / 9)
    with pytest.raises(ValueError, match="unknown value"):
        net.energy([1, 1.001])


def test_the_worked_maren_run():
    net = models.maren([[0, 3, -1, 2], [1, 0, 4, 0], [2, -2, 0, 1], [0, 3, 5, 0]], 4)
    run = net.run([2, 2, 2, 2], order="cyclic", trace=True)
    assert run.energies[: run.last_change + 1].tolist() == [0, -1, -2, -6, -7, -7, -12]
    assert run.state.tolist() == [1, 2, 3, 1]
    assert solve(net).objective == net.energy([1, 3, 4, 2]) == -14


def test_maren_ranks_a_tournament():
    wins = nx.DiGraph((a, b) for a, b in product("abcdefgh", repeat=2) if a < b)
    assert solve(models.maren(wins, 8), seed=0).as_dict() == dict(zip("abcdefgh", range(1, 9), strict=True))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: models.maren([[0, 1], [1, 0]], 3), "symmetric"),
        (lambda: models.hopfield([[0]], states=(1, 2)), "states="),
        (lambda: models.hopfield([[0]], [1, 2]), "thresholds has shape"),
        (lambda: models.potts([[0]], 1), "k=1"),
        (lambda: models.q_ising([[0]], 10**9), "past the limit"),
        (lambda: models.phasor([[np.nan * 1j]], 3), "NaN"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(ValueError, match=message):
        build()
