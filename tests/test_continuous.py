"""The continuous network, and Hopfield–Tank."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import seeds
from scipy import integrate, sparse, spatial

from mrem import ContinuousNetwork
from mrem.models import hopfield_tank, hopfield_tank_network

CLASSIC = {"A": 500, "B": 500, "C": 200, "D": 500, "gain": 50, "tau": 1}
TEN = np.array(
    [
        [0.4, 0.2439, 0.1707, 0.2293, 0.5171, 0.8732, 0.6878, 0.8488, 0.6683, 0.6195],
        [0.4439, 0.1463, 0.2293, 0.761, 0.9414, 0.6536, 0.5219, 0.3609, 0.2536, 0.2634],
    ]
).T


def between(points):
    return spatial.distance.cdist(points, points)


@pytest.mark.parametrize("bipolar", [False, True])
def test_the_energy_is_the_lyapunov_function(bipolar):
    W, inputs, V = np.array([[1, -2], [-2, 0.5]]), np.array([0.3, -1]), np.array([0.2, 1])
    net = ContinuousNetwork(W, inputs, gain=3, tau=0.5, bipolar=bipolar)
    middle = 0 if bipolar else 0.5
    areas = [integrate.quad(lambda v: np.arctanh((v - middle) / (1 - middle)) / 3, middle, v)[0] for v in V]
    assert net.energy(V) == pytest.approx(-V @ W @ V / 2 - inputs @ V + sum(areas) / 0.5)


@settings(max_examples=40)
@given(seeds, st.booleans(), st.sampled_from([0.1, 3, 500]), st.sampled_from([0.01, 1, 30]), st.booleans())
def test_the_default_step_descends_to_an_equilibrium(seed, bipolar, gain, tau, as_sparse):
    rng = np.random.default_rng(seed)
    W, inputs = rng.normal(size=(8, 8)), rng.normal(size=8)
    W = W + W.T
    net = ContinuousNetwork(
        sparse.csr_array(W) if as_sparse else W, inputs, gain=gain, tau=tau, bipolar=bipolar
    )
    run = net.run(seed=seed, trace=True, max_steps=2000)
    assert np.diff(run.energies).max() < 1e-13 * (30 + 8 / (gain * tau))
    assert run.energies[-1] == run.energy == pytest.approx(net.energy(run.trajectory[-1]))
    rest = np.tanh(gain * tau * (W @ run.outputs + inputs))
    assert run.stop == "max_steps" or run.outputs == pytest.approx(
        rest if bipolar else (1 + rest) / 2, abs=1e-8
    )
    assert run.stop == "converged" or gain * tau > 1


@pytest.mark.parametrize(("dt", "error"), [(None, 0.15), (1e-3, 3e-3)])
def test_a_run_follows_the_equation(dt, error):
    W, start = np.array([[0.5, 2], [-2, 0.5]]), [0.3, -0.1]
    run = ContinuousNetwork(W, 0.2, gain=1.5, tau=2, bipolar=True).run(potentials=start, dt=dt, duration=2)
    exact = integrate.solve_ivp(lambda t, u: -u / 2 + W @ np.tanh(1.5 * u) + 0.2, (0, 2), start, rtol=1e-9)
    assert (run.stop, run.time) == ("duration", 2)
    assert run.potentials == pytest.approx(exact.y[:, -1], abs=error)
    assert dt is None or run.steps == 2000


def test_a_saturated_start_can_still_turn():
    net = ContinuousNetwork([[0]], -1, gain=50, tau=1, bipolar=True)
    assert net.run(potentials=[40]).outputs == pytest.approx([-1])
    assert ContinuousNetwork(np.zeros((0, 0)), gain=1, tau=1).run().stop == "converged"


@pytest.mark.parametrize("n", [1, 2, 3, 9])
def test_the_compiled_step_agrees_with_the_weight_matrix(n):
    rng = np.random.default_rng(n)
    distances, start = between(rng.random((n, 2))), rng.uniform(0.05, 0.3, (n, n))
    options = {"A": 5, "B": 4, "C": 2, "D": 3, "m": 1.5 * n, "gain": 2, "tau": 0.7}
    tank = hopfield_tank(distances, dt=1e-3, steps=300, start=start, **options)
    run = hopfield_tank_network(distances, **options).run(start.ravel(), dt=1e-3, duration=0.3)
    assert tank.outputs.ravel() == pytest.approx(run.outputs, abs=1e-10)


def test_the_weights_give_the_tour_length():
    net = hopfield_tank_network(between(TEN), m=10, **CLASSIC)
    V, length = np.eye(10).ravel(), np.linalg.norm(TEN - np.roll(TEN, 1, axis=0), axis=1).sum()
    assert -V @ net.weights @ V / 2 - net.inputs @ V + 200 * 10**2 / 2 == pytest.approx(500 * length)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_ten_cities_at_any_scale(scale):
    run = hopfield_tank(between(TEN) * scale, seed=0)
    assert (run.valid, run.tour[0], sorted(run.tour)) == (True, 0, list(range(10)))
    assert run.length == pytest.approx(2.6906706370 * scale)


@pytest.mark.parametrize("n", range(1, 13))
def test_the_defaults_give_valid_tours(n):
    assert hopfield_tank(between(np.random.default_rng(n).random((n, 2))), seed=0).valid
    assert hopfield_tank(np.zeros((n, n)), seed=0).length == 0


def test_an_invalid_tour_is_not_repaired():
    run = hopfield_tank(between(TEN), m=10, dt=1e-5, seed=0, **CLASSIC)
    assert (run.valid, run.tour, np.isnan(run.length)) == (False, None, True)


def test_settings_may_be_functions_of_progress():
    def outputs(**options):
        return hopfield_tank(between(TEN), steps=50, seed=0, **options).outputs

    assert np.array_equal(outputs(A=2, noise=0.1), outputs(A=lambda t: 2, noise=lambda t: 0.1))
    assert not np.allclose(outputs(A=2), outputs(A=2, noise=0.1))
    assert not np.allclose(outputs(A=2), outputs(A=lambda t: 2 + t))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ContinuousNetwork([[0]], gain=0, tau=1), "gain=0"),
        (lambda: ContinuousNetwork([[0]], [1, 2], gain=1, tau=1), "inputs has shape"),
        (lambda: ContinuousNetwork([[1e200]], gain=1, tau=1), "overflow"),
        (lambda: ContinuousNetwork([[0]], gain=1, tau=1).run([-1]), r"outputs\[0\] is -1"),
        (lambda: ContinuousNetwork([[0]], gain=1, tau=1).run(dt=2), "diverge"),
        (lambda: hopfield_tank(between(TEN), dt=3), "diverge"),
        (lambda: hopfield_tank(between(TEN), dt=0.1, C=1e200), "diverged"),
        (lambda: hopfield_tank([[0, 1], [2, 0]]), "not symmetric"),
        (lambda: hopfield_tank(TEN), "n×n"),
        (lambda: hopfield_tank(between(TEN), A=lambda t: np.nan), "A=nan"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
