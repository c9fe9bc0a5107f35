import joblib
import networkx as nx
import numpy as np
import pytest
from files import records
from hypothesis import given
from hypothesis import strategies as st
from oracle import Model
from samples import seeds
from test_kernels import BUILDS

from mrem import Network, solve
from mrem.io import read_graph
from mrem.problems import Coloring


def conflicts(graph, colours):
    return sum(colours[u] == colours[v] for u, v in graph.edges)


def fewest_conflicts(graph, k):
    return Model(-nx.to_numpy_array(graph), np.eye(k), np.zeros((len(graph), k))).least()


@given(seeds, st.floats(0, 1), st.sampled_from([(11, 3), (9, 4), (5, 1), (17, 2)]))
def test_the_fewest_conflicts(seed, density, size):
    graph, k = nx.gnp_random_graph(size[0], density, seed), size[1]
    problem, least = Coloring(graph, k), fewest_conflicts(graph, k)
    result = solve(problem, sweeps=10**4, target=least, seed=seed)
    assert (
        result.objective
        == conflicts(graph, result.solution)
        == problem.network.energy(result.solution)
        == least
    )


@given(seeds, st.floats(0, 1), st.integers(1, 7))
def test_the_fewest_colours(seed, density, n):
    graph = nx.gnp_random_graph(n, density, seed)
    result = solve(Coloring(graph), seed=seed)
    assert not conflicts(graph, result.solution)
    assert set(result.solution) == set(range(int(result.objective)))
    assert result.objective == 1 or fewest_conflicts(graph, int(result.objective) - 1) > 0


@given(seeds, st.integers(1, 20))
def test_tabu_search_counts_truly_in_every_build(seed, k):
    graph = nx.gnp_random_graph(90, 0.5, seed)
    view, ends = Coloring(graph).task.form.view, []
    for build in BUILDS:
        tabu = build.TabuColouring(view, k, seed)
        tabu.load(
            build.cross_classes(
                np.random.default_rng(seed).integers(k, size=(2, 90), dtype=np.int32), k, seed
            )
        )
        for steps in (0, 1, 300):
            tabu.search(steps, 10**9)
            assert tabu.least == conflicts(graph, tabu.codes())
        ends.append(tabu.codes().tolist())
    assert ends[0] == ends[-1]
    assert set(ends[0]) <= set(range(k))


@pytest.mark.parametrize(
    ("graph", "colours"),
    [
        (nx.Graph(), 0),
        (nx.empty_graph(3), 1),
        (nx.complete_graph(40), 40),
        (nx.cycle_graph(5001), 3),
        (nx.random_labeled_tree(3000, seed=0), 2),
        (nx.Graph([("a", "b", {"weight": 0})]), 2),
    ],
)
def test_easy_graphs_are_proven(graph, colours):
    result = solve(Coloring(graph), time_limit=60)
    assert (result.objective, result.stop, conflicts(graph, result.as_dict())) == (colours, "optimal", 0)


def test_isolated_nodes_of_a_file_are_coloured(saved):
    result = solve(Coloring(read_graph(saved("c hi / p edge 4 2 / e 1 2 / c mid / e 2 3"))))
    assert (len(result.solution), result.objective) == (4, 2)


def test_a_hand_built_colouring_gets_the_same_method():
    graph = nx.gnp_random_graph(100, 0.5, 0)
    hand_built = Network(-3 * nx.to_numpy_array(graph), lambda a, b: a == b, states="abcdefghijklmnop")
    result = solve(hand_built, seed=0)
    assert (result.objective, result.method) == (0, solve(Coloring(graph, 16)).method)


@pytest.mark.parametrize("k", [None, 15])
def test_starts_and_processes(k):
    problem = Coloring(nx.gnp_random_graph(120, 0.5, 0), k)
    with joblib.parallel_config("loky", n_jobs=2):
        good = solve(problem, sweeps=3000, seed=0)
    assert solve(problem, sweeps=1, start=good.solution).objective <= good.objective


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Coloring(nx.Graph([("a", "a")])), "'a' has a self-loop"),
        (lambda: Coloring([[0, 1], [0, 0]]), "not symmetric"),
        (lambda: Coloring([[0]], 0), "k=0"),
        (lambda: Coloring([[0]]).network, "pass k"),
        (lambda: solve(Coloring(nx.path_graph("abc")), start=[0, 1, 1]), "'b' and 'c' one colour"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_public_graphs_come_near_their_records(data):
    for path, record in records(data / "dimacs").items():
        near = (
            record if path.stem in ("anna", "myciel5", "queen8_8", "school1", "DSJC125.5") else 1.15 * record
        )
        assert (
            record <= solve(Coloring(read_graph(path)), sweeps=10**6, target=near, seed=0).objective <= near
        )
