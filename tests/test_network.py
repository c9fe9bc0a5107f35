import pickle
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import table_energy
from samples import WORKED, models, network, permitted_state, random_tables, seeds
from scipy import sparse

import mrem
from mrem import Network

PAIR = [[0, 1], [1, 0]]


@given(models(), st.booleans(), seeds)
def test_energy_follows_the_formula(model, as_sparse, seed):
    state = np.random.default_rng(seed).integers(len(model.G), size=len(model.W))
    assert network(model, as_sparse).energy(state) == model.energy(state)


@given(st.lists(st.integers(1, 3), min_size=1, max_size=4), seeds)
def test_tables_give_their_sum(lengths, seed):
    unary, tables = random_tables(np.random.default_rng(seed), lengths, 0.5, forbidden=0.1)
    net = Network.from_tables(unary, tables)
    for state in product(range(max(lengths)), repeat=len(lengths)):
        assert net.energy(state) == table_energy(unary, tables, state)


@given(st.lists(st.tuples(models(n=4, k=3), st.sampled_from("dst")), min_size=2, max_size=3), seeds)
def test_energies_add(parts, seed):
    parts = [(type(model)(model.W, model.G, np.nan_to_num(model.T, posinf=7)), how) for model, how in parts]
    total = sum(
        Network.from_tables(*model.tables()) if how == "t" else network(model, how == "s")
        for model, how in parts
    )
    run = total.run(seed=seed, trace=True)
    assert run.energy == run.energies[-1] == sum(model.energy(run.state) for model, _ in parts)
    for i, m in product(range(4), range(3)):
        moved = [*run.state[:i], m, *run.state[i + 1 :]]
        assert total.energy(moved) == sum(model.energy(moved) for model, _ in parts) >= run.energy


@given(models(), st.booleans(), seeds)
def test_a_used_network_pickles(model, as_sparse, seed):
    net = network(model, as_sparse, rule="simplified")
    state, solved = net.run(seed=seed).state, mrem.solve(net, seed=seed)
    copy = pickle.loads(pickle.dumps(net))
    assert copy.run(seed=seed).state.tolist() == state.tolist()
    assert mrem.solve(copy, seed=seed).objective == solved.objective
    assert copy.energy(start := permitted_state(model, seed)) == model.energy(start)


@pytest.mark.parametrize(
    "states",
    [["a", "b"], [(0, 1), (1, 0)], [None, 1.5], [1, "1"], [True, False], [1j, -1j], [2**70, 3], [1, 0]],
)
def test_states_come_out_as_they_went_in(states):
    net = Network(PAIR, lambda a, b: a == b, lambda i, m: m == states[0], states=states, neurons="xy")
    assert (net.states, net.neurons) == (tuple(states), ("x", "y"))
    assert net.run({"y": states[1], "x": states[0]}).state.tolist() == [states[1]] * 2
    assert mrem.solve(net).as_dict() == {"x": states[1], "y": states[1]}


def test_a_graph_names_the_neurons():
    graph = nx.DiGraph([("b", "a", {"weight": 2}), ("a", "c")])
    assert Network(graph, np.eye(2)).neurons == ("b", "a", "c")
    assert Network(graph, np.eye(2)).energy([0, 0, 1]) == -1
    assert Network(graph, np.eye(2), neurons="cab").energy([0, 0, 1]) == -0.5


def test_replace_leaves_the_original():
    net = network(WORKED)
    other = net.replace(thresholds=None, rule="step")
    assert (net.rule, other.rule, (net + other).rule) == ("full", "step", "step")
    assert net.energy([0, 2, 2, 0]) == 1
    assert other.energy([0, 2, 2, 0]) == 1 - 5
    assert np.array_equal(net.thresholds, WORKED.T)


def test_a_network_keeps_its_own_numbers():
    weights, thresholds = np.array(PAIR, float), np.zeros((2, 2))
    net = Network(weights, np.eye(2), thresholds)
    weights[:], thresholds[:] = 9, 9
    assert net.energy([0, 0]) == -1
    with pytest.raises(ValueError, match="read-only"):
        net.thresholds[0, 0] = 1


def test_sparse_weights_stay_sparse():
    net = Network(sparse.eye_array(300_000, k=1), np.eye(2))
    assert repr(net) == "<Network: 300000 neurons, states (0, 1), 299999 pair terms, rule 'full'>"


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Network([[0, np.nan], [0, 0]], PAIR), r"weights\[0, 1\] is NaN"),
        (lambda: Network(sparse.csr_array([[0, 0], [np.inf, 0]]), PAIR), r"weights\[1, 0\] is inf"),
        (lambda: Network([[0, 1]], PAIR), "square"),
        (lambda: Network([[0, 1], [1]], PAIR), "weights must be a rectangular"),
        (lambda: Network([[1j]], PAIR), "real numbers"),
        (lambda: Network(PAIR, [[1, 2]]), "similarity has shape"),
        (lambda: Network(PAIR, max), "pass states="),
        (lambda: Network(PAIR, PAIR, [1, 2]), "thresholds has shape"),
        (lambda: Network(PAIR, PAIR, [[0, -np.inf], [0, 0]]), r"thresholds\[0, 1\] is -inf"),
        (lambda: Network(PAIR, PAIR, [[0, 0], [np.inf, np.inf]]), "neuron 1 is forbidden"),
        (lambda: Network(PAIR, PAIR, states="aa"), "'a' 2 times"),
        (lambda: Network(PAIR, PAIR, states="abc"), "states has 3 names"),
        (lambda: Network(PAIR, PAIR, states=[[0], [1]]), "hashable"),
        (lambda: Network(PAIR, PAIR, rule="fast"), "rule='fast'"),
        (lambda: Network(np.full((2, 2), 1e300), PAIR), "overflow"),
        (lambda: Network(sparse.coo_array((10**9, 10**9)), PAIR), "past the limit"),
        (lambda: Network(PAIR, PAIR).energy([0, 7]), "neuron 1 the unknown value 7"),
        (lambda: Network(PAIR, PAIR).energy([0]), "has 1 values; it needs 2"),
        (lambda: Network(PAIR, PAIR).energy({0: 1}), "no value for neuron 1"),
        (lambda: Network(PAIR, PAIR) + Network(PAIR, PAIR, states=[1, 0]), "same states"),
        (lambda: Network(PAIR, PAIR, rule="step") + Network(PAIR, PAIR, rule="simplified"), "clash"),
        (lambda: Network.from_tables([[0, 3], [1, 0]], {(0, 2): PAIR}), "names neuron 2"),
        (lambda: Network.from_tables([[0, 3], [1]], {(0, 1): PAIR}), r"tables\[\(0, 1\)\] has shape"),
        (lambda: Network.from_tables([[0, 3]], {(0, 0): PAIR}), "to itself"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
