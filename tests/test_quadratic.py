"""MaxCut, Qubo and Ising."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import seeds
from scipy import sparse

from mrem import solve
from mrem.problems import Ising, MaxCut, Qubo

TRIANGLE = np.array([[0, 2, 3], [2, 0, 4], [3, 4, 0]])


@given(seeds, st.integers(1, 5), st.sampled_from([np.array, sparse.csr_matrix]))
def test_objectives_and_networks_follow_their_formulas(seed, n, matrix):
    rng = np.random.default_rng(seed)
    Q, h = rng.integers(-4, 5, (n, n)), rng.integers(-4, 5, n)
    for problem, values, sign, formula in [
        (Qubo(matrix(Q)), (0, 1), 1, lambda x: x @ Q @ x),
        (Qubo(matrix(Q), maximize=True), (0, 1), -1, lambda x: x @ Q @ x),
        (Qubo(dict(np.ndenumerate(Q))), (0, 1), 1, lambda x: x @ Q @ x),
        (Ising(h, matrix(Q)), (-1, 1), 1, lambda s: h @ s + s @ Q @ s),
        (Ising(dict(enumerate(h)), dict(np.ndenumerate(Q))), (-1, 1), 1, lambda s: h @ s + s @ Q @ s),
        (MaxCut(matrix(Q + Q.T), 3), (0, 1, 2), -1, lambda s: Q[s[:, None] != s].sum()),
    ]:
        solutions = np.array(list(product(values, repeat=n)))
        costs = [sign * formula(s) for s in solutions]
        assert [sign * problem.objective(s) for s in solutions] == costs
        assert not np.ptp(
            np.subtract([problem.network.energy(problem.to_state(s)) for s in solutions], costs)
        )
        assert sign * solve(problem).objective == min(costs)
        assert sign * formula(problem.from_state(solve(problem.network).solution)) == min(costs)


@pytest.mark.parametrize("n", [12, 500])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_chain_at_any_scale(scale, n):
    result = solve(Ising({}, {(i, i + 1): scale for i in range(n - 1)}))
    assert result.objective == pytest.approx(-(n - 1) * scale, rel=1e-12)
    assert (np.diff(result.solution) != 0).all()


@pytest.mark.parametrize(
    ("problem", "solution", "objective"),
    [
        (Ising({0: 3}, {}), [-1], -3),
        (Ising([3, -1], None), [-1, 1], -4),
        (Ising([], {}), [], 0),
        (Qubo({}), [], 0),
        (MaxCut(nx.Graph()), [], 0),
        (Qubo({(0, 1): 2, (1, 0): -5}), [1, 1], -3),
        (Qubo([[0, 2], [-5, 0]]), [1, 1], -3),
    ],
)
def test_edge_cases(problem, solution, objective):
    result = solve(problem)
    assert (result.solution.tolist(), result.objective) == (solution, objective)


def test_a_start_is_read_or_refused():
    problem = Qubo({(0, 0): 1, (1, 1): 1, (0, 1): -4})
    assert solve(problem, start=(1, 0)).solution.tolist() == [1, 1]
    with pytest.raises(ValueError, match="variable 1 the unknown value 7"):
        solve(problem, start=(1, 7))


def test_an_early_stop_says_why():
    result = solve(MaxCut(nx.cycle_graph(5)), time_limit=0.5)
    assert (result.objective, result.stop) == (4, "optimal")


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint8, np.float32, float])
def test_any_array_is_read_and_left_alone(dtype, tmp_path):
    np.save(tmp_path / "w.npy", TRIANGLE.astype(dtype))
    strided = np.repeat(TRIANGLE.astype(dtype), 2, axis=1)[:, ::2]
    strided.flags.writeable = False
    for graph in (np.load(tmp_path / "w.npy", mmap_mode="r"), strided, sparse.csc_array(strided)):
        result = solve(MaxCut(graph))
        assert result.objective == 7
        assert result.solution[0] == result.solution[1] != result.solution[2]
        assert not (graph != TRIANGLE).any()


def test_narrow_integers_do_not_overflow():
    repeated = sparse.coo_array((np.full(4, 200, np.uint8), ([0, 0, 1, 1], [1, 1, 0, 0])))
    assert solve(MaxCut(repeated)).objective == 400
    assert solve(Qubo(np.full((2, 2), -128, np.int8))).objective == -512


def test_asymmetry_from_rounding_is_no_fault():
    assert solve(MaxCut([[0, 0.1 + 0.2], [0.3, 0]])).objective == pytest.approx(0.3)


def test_names_give_the_order():
    assert MaxCut(nx.Graph([("b", "a")])).names == ("b", "a")
    assert Qubo({("b", "a"): 1}).names == ("a", "b")
    assert Ising({"z": 1}, {(2, "a"): 1}).names == ("z", 2, "a")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: MaxCut(np.triu(TRIANGLE)), "not symmetric: from 0 to 1"),
        (lambda: MaxCut(nx.DiGraph([("a", "b")])), "from 'a' to 'b'"),
        (lambda: MaxCut(TRIANGLE, 1), "k=1 is too small"),
        (lambda: MaxCut(TRIANGLE, 10**9), "past the limit"),
        (lambda: Qubo({("a", "b"): np.nan}), r"Q\[\('a', 'b'\)\]=nan"),
        (lambda: Qubo({"a": 1}), "key 'a'"),
        (lambda: Ising([1, 2], TRIANGLE), "h has shape"),
        (lambda: Ising({7: 1}, TRIANGLE), "spin 7"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
