import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import Model
from samples import WORKED, models, network, permitted_state, random_graph, seeds

from mrem import Network

rules = st.sampled_from(["full", "simplified", "step"])
ORDERS = ["cyclic", "shuffled", "random", "synchronous"]


@pytest.mark.parametrize(
    ("rule", "start", "energies", "end"),
    [
        ("full", (0, 2, 2, 0), [1, -0.5, -4.5, -17.5, -22], [2, 0, 1, 1]),
        ("full", (2, 0, 1, 2), [-10.5, -10.5, -12.5, -12.5, -22, -23.5], [1, 1, 1, 1]),
        ("simplified", (2, 0, 1, 2), [-10.5, -10.5, -10.5, -0.5, -10, -13], [0, 0, 0, 0]),
        ("step", (0, 2, 2, 0), [1, 1, -5, -5, -23.5], [0, 1, 2, 1]),
    ],
)
def test_worked_runs(rule, start, energies, end):
    run = network(WORKED, rule=rule).run(start, order="cyclic", trace=True)
    assert run.energies[: run.last_change + 1].tolist() == energies
    assert (run.state.tolist(), run.energy, run.stop) == (end, energies[-1], "converged")


@given(models(), st.booleans(), rules, st.sampled_from(["cyclic", "given", "synchronous"]), seeds)
def test_every_step_matches_the_oracle(model, as_sparse, rule, order, seed):
    n, start = len(model.W), permitted_state(model, seed)
    picks = {"cyclic": list(range(n)), "synchronous": None}.get(order, [])
    if order == "given":
        order = picks = np.random.default_rng(seed).integers(n, size=n + 2).tolist()
    net = network(model, as_sparse)
    run = net.run(start, order=order, rule=rule, max_steps=60, trace=True)
    states = model.walk(start, picks, run.steps, rule)
    assert run.energies.tolist() == [model.energy(state) for state in states]
    assert run.state.tolist() == states[-1]
    assert run.last_change == max((t for t in range(1, len(states)) if states[t] != states[t - 1]), default=0)
    assert (run.stop == "converged") == model.is_stable(states[-1], rule)
    assert run.stop != "cycle" or states[-1] in states[:-1]
    untraced = net.run(start, order=order, rule=rule, max_steps=60)
    assert (untraced.state.tolist(), untraced.energy) == (states[-1], run.energies[-1])


@given(models(), st.sampled_from(["full", "step"]), st.sampled_from(["shuffled", "random"]), seeds)
def test_random_orders_descend_to_a_stable_state(model, rule, order, seed):
    run = network(model).run(order=order, rule=rule, seed=seed, trace=True)
    assert run.stop == "converged"
    assert model.is_stable(run.state, rule)
    assert (np.diff(run.energies) <= 0).all()
    assert run.energy == run.energies[-1] == model.energy(run.state) < np.inf


@given(models(), rules, st.sampled_from(ORDERS), st.sampled_from([1e-12, 0.1, 1e12 / 3]), seeds)
def test_scale_changes_no_move(model, rule, order, scale, seed):
    scaled = Model(model.W * scale, model.G, model.T * scale)
    one, other = (network(m).run(order=order, rule=rule, seed=seed, max_steps=99) for m in (model, scaled))
    assert (one.state.tolist(), one.last_change) == (other.state.tolist(), other.last_change)


def test_a_huge_idle_term_hides_no_small_gain():
    net = Network.from_tables([[2e-7, 0], [0, np.inf]], {(0, 1): [[1e9, 0], [1e9, 0]]})
    assert net.run([0, 0]).state.tolist() == [1, 0]


def test_a_synchronous_run_reports_its_cycle():
    run = Network([[0, 1], [1, 0]], np.eye(2)).run([0, 1], order="synchronous")
    assert (run.stop, run.steps, run.state.tolist()) == ("cycle", 2, [0, 1])


@pytest.mark.parametrize(("order", "stop"), [("cyclic", "cycle"), ("shuffled", "max_steps")])
def test_a_run_that_cannot_settle_ends(order, stop):
    assert Network([[0, 1], [-1, 0]], np.eye(2), rule="simplified").run(order=order, seed=0).stop == stop


@pytest.mark.parametrize("k", [2, 3])
def test_many_runs_do_not_depend_on_the_jobs(k):
    net = Network(random_graph(200, 6, draw=lambda rng, count: rng.normal(size=count)), np.eye(k))
    runs, threaded = (net.run_many(9, seed=1, trace=True, n_jobs=n_jobs) for n_jobs in (1, 2))
    for field in ("state", "energy", "steps", "last_change", "stop", "energies"):
        assert np.array_equal(getattr(runs, field), getattr(threaded, field))
    assert len(set(runs.energy)) == len(runs) == 9
    assert runs.energy.tolist() == [net.energy(state) for state in runs.state]
    assert np.array_equal(runs[0].energies, net.run(seed=1, trace=True).energies)
    assert runs.energies[:, -1] == pytest.approx(runs.energy, rel=1e-12)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("n", [0, 1, 5])
def test_networks_without_weights_stay_put(n, order):
    run = Network(np.zeros((n, n)), np.eye(2)).run([1] * n, order=order, trace=True)
    assert (run.state.tolist(), run.energy, run.last_change, run.stop) == ([1] * n, 0, 0, "converged")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": "sorted"}, "order='sorted'"),
        ({"order": [0, 9]}, "names neuron 9"),
        ({"order": []}, "order is empty"),
        ({"max_steps": -1}, "max_steps=-1"),
        ({"seed": 0.5}, "seed=0.5"),
        ({"state": [1, 0]}, "neuron 0 the forbidden state 1"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Network(np.eye(2), np.eye(2), [[0, np.inf], [0, 0]]).run(**options)
