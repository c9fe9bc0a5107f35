"""Each variant of the search kernels, against the oracle."""

import pickle
from importlib import import_module
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import Model
from samples import models, network, permitted_state, random_graph, seeds

from mrem.network.pairs import Pool
from mrem.problems import Coloring
from mrem.search.annealing.plan import annealing_plan
from mrem.search.annealing.spins import reduce, spin_form
from mrem_ext import exact
from mrem_ext.cpu import has_avx2
from mrem_ext.fusion import Fusion
from mrem_ext.greedy import most_constrained_first
from mrem_ext.pooling import pool_tables
from mrem_ext.recombine import merge

BUILDS = [import_module(f"mrem_ext.vector_{name}") for name in ["baseline"] + ["avx2"] * bool(has_avx2())]
DRAWS = {
    "unit": lambda rng, count: rng.choice([-1.0, 1.0], count),
    "whole": lambda rng, count: rng.integers(-99, 100, count).astype(float),
    "real": lambda rng, count: rng.normal(size=count),
}
VARIANTS = [  # Neurons, degree, weights, and the layout that they lead to.
    (900, 8, "unit", (False, 8)),
    (900, 8, "whole", (False, 16)),
    (900, 8, "real", (False, 32)),
    (90, 30, "unit", (True, 8)),
    (90, 30, "whole", (True, 16)),
    (90, 30, "real", (True, 16)),
    (90, 8, "table", None),
]


def planned(n, degree, draw, k):
    """A model, and a plan whose chain runs on all of its neurons."""
    rng = np.random.default_rng(k)
    W = random_graph(n, degree, draw=DRAWS.get(draw, DRAWS["real"])).toarray()
    G = rng.normal(size=(k + 1, k + 1)) if draw == "table" else np.eye(k)
    model = Model(W, G, rng.integers(2, size=(n, len(G))).astype(float))
    return model, annealing_plan(network(model, as_sparse=True)._form, 1e-9)


def chain_of(build, plan, seed):
    chain = getattr(build, type(plan.chain(0)).__name__)(plan.source, seed)
    chain.load(np.zeros(plan.form.n, np.int32))
    return chain


def move_costs(model, state):
    W, G = model.W, model.G
    costs = model.T - (W @ G[:, state].T + W.T @ G[state]) / 2
    return costs - costs[np.arange(len(state)), state][:, None]


@pytest.mark.parametrize("k", [2, 3, 5])
@pytest.mark.parametrize(("n", "degree", "draw", "layout"), VARIANTS)
def test_chains_keep_true_fields_and_agree_across_builds(n, degree, draw, layout, k):
    model, plan = planned(n, degree, draw, k)
    assert layout is None or (plan.source.dense, plan.source.bits) == layout
    ends = []
    for build in BUILDS:
        chain = chain_of(build, plan, seed=7)
        assert chain.sweep(50, 1.0, 0.05) > n
        assert chain.quench(100)
        ends.append(chain.codes())
        assert move_costs(model, ends[-1]).min() >= (-0.01 if draw == "real" else -1e-9)
        copy = pickle.loads(pickle.dumps(chain))
        assert copy.gaps() == pytest.approx(chain.gaps(), abs=1e-9)
    assert all(np.array_equal(end, ends[0]) for end in ends)


def test_the_widest_dense_fields():
    rng = np.random.default_rng(0)
    W = np.triu(rng.normal(size=(2600, 2600)), 1)
    model = Model(W + W.T, np.eye(2), np.zeros((2600, 2)))
    plan = annealing_plan(network(model)._form, 1e-9)
    assert (plan.source.dense, plan.source.bits) == (True, 32)
    for build in BUILDS:
        chain = chain_of(build, plan, seed=1)
        assert chain.quench(500)
        assert move_costs(model, chain.codes()).min() > -1e-4


@given(models(), seeds)
def test_a_merge_is_no_worse_than_either_state(model, seed):
    best, other = (np.array(permitted_state(model, s), np.int32) for s in (seed, seed + 1))
    before = model.energy(best)
    change = merge(network(model)._form.view, best, other)
    assert model.energy(best) == before + change <= min(before, model.energy(other))


@given(seeds, st.integers(2, 7), st.sampled_from([0, 1, np.inf]), st.booleans())
def test_removing_spins_keeps_the_optimum(seed, degree, field, heavy):
    rng = np.random.default_rng(seed)
    draw = lambda rng, count: rng.integers(-5, 6, count) * 10.0 ** (heavy * rng.integers(3, size=count))  # noqa: E731
    T = np.zeros((14, 2))
    T[rng.integers(14, size=4), 0] = field
    model = Model(random_graph(14, degree, seed, draw).toarray(), rng.integers(-2, 3, (2, 2)), T)
    reduction = reduce(spin_form(network(model, as_sparse=seed % 2)._form), np.inf)
    assert model.energy(reduction.lift(exact.try_all(reduction.core.view))) == model.least()


@given(seeds, st.integers(2, 4), st.sampled_from([1, 0.1]))
def test_a_fusion_moves_the_best_set(seed, k, scale):
    rng, levels = np.random.default_rng(seed), np.arange(k)
    W = scale * random_graph(9, 4, seed, lambda rng, count: rng.integers(1, 4, count)).toarray()
    model = Model(W, -abs(levels[:, None] - levels), scale * rng.integers(9, size=(9, k)))
    state, fusion = rng.integers(k, size=9, dtype=np.int32), Fusion(network(model, True)._form.view)
    for proposal in np.full_like(state, rng.integers(k)), (state + 1).clip(0, k - 1):
        fusion.begin(state, proposal)
        while not fusion.advance(1):
            fusion = pickle.loads(pickle.dumps(fusion))
        least = min(model.energy(np.where(moved, proposal, state)) for moved in product([0, 1], repeat=9))
        assert model.energy(np.where(fusion.movers(), proposal, state)) == pytest.approx(least)


@given(models(), seeds)
def test_a_fusion_never_climbs(model, seed):
    state, proposal = (np.array(permitted_state(model, s), np.int32) for s in (seed, seed + 1))
    fusion = Fusion(network(model, as_sparse=True)._form.view)
    fusion.begin(state, proposal)
    assert fusion.advance(10**9)
    assert model.energy(np.where(fusion.movers(), proposal, state)) <= model.energy(state)


@given(seeds)
def test_a_pool_holds_each_table_once(seed):
    rng = np.random.default_rng(seed)
    shapes = rng.integers(1, 3, (30, 2), np.int32)
    tables = [rng.choice([0, np.inf], shape) for shape in shapes]
    values, layout, index = pool_tables(np.concatenate(tables, axis=None), shapes)
    pool = Pool(values, layout)
    for table, place in zip(tables, index, strict=True):
        assert np.array_equal(pool.table(place), table)
        assert np.array_equal(pool.table(layout[place, 3]), table.T)
    assert len(pool) == len({(t.shape, t.tobytes()) for table in tables for t in (table, table.T)})


@given(seeds, st.integers(1, 12))
def test_the_most_constrained_node_is_coloured_first(seed, degree):
    edges, order = (
        random_graph(25, degree, seed),
        np.random.default_rng(seed).permutation(25).astype(np.int32),
    )
    neighbours, colours = edges.toarray() != 0, np.full(25, -1)

    def saturation(i):
        """A colour above a node's degree counts each time, which saves memory."""
        seen = colours[neighbours[i] & (colours >= 0)]
        return len(set(seen[seen <= neighbours[i].sum()])) + np.sum(seen > neighbours[i].sum())

    for _ in range(25):
        i = max(order[colours[order] < 0][::-1], key=saturation)
        colours[i] = min(set(range(25)) - set(colours[neighbours[i]]))
    form = Coloring(edges).task.form
    assert most_constrained_first(form.view, order).tolist() == colours.tolist()
