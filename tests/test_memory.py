import pickle
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import seeds
from sklearn.datasets import load_digits

from mrem import Memory

TWO = [[1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 0, 1, 1, 0, 0]]
RULES = ["projection", "hebb"]


def blocks_of(patterns, k, rule):
    """[i, m, j, m']: what neuron j in state m' adds to the score of state m for neuron i."""
    p, n = patterns.shape
    if rule == "hebb":
        weights = (2 * (patterns[:, :, None] == patterns[:, None, :]) - 1).sum(axis=0)
        blocks = np.einsum("ij,ab->iajb", weights, 2 * np.eye(k) - 1)
    else:
        X = np.eye(k)[patterns].reshape(p, -1) - 1 / k
        blocks = (np.linalg.pinv(X, 1e-10) @ X).reshape(n, k, n, k)
    return blocks * (1 - np.eye(n))[:, None, :, None]


def best_state(blocks, state, i):
    scores = blocks[i][:, np.arange(len(state)), state].sum(axis=1)
    return state[i] if scores[state[i]] > scores.max() - 1e-8 else np.argmax(scores > scores.max() - 1e-8)


@given(seeds, st.integers(1, 20), st.integers(2, 12), st.integers(2, 4), st.sampled_from(RULES))
def test_recall_and_the_network_follow_the_explicit_weights(seed, p, n, k, rule):
    rng = np.random.default_rng(seed)
    patterns, cue = rng.integers(k, size=(p, n)), rng.integers(k, size=n)
    memory, blocks = Memory(patterns, rule=rule, augment=False, states=range(k)), blocks_of(patterns, k, rule)
    energy = -blocks[np.arange(n), cue][:, np.arange(n), cue].sum() / 2
    assert memory.network.energy(cue) == pytest.approx(energy, abs=1e-7)

    state = cue.copy()
    for i in list(range(n)) * 30:
        state[i] = best_state(blocks, state, i)
    assert memory.recall(cue, order="cyclic").tolist() == state.tolist()

    visited = [cue.tolist()]
    while len(visited) < 3 or visited[-1] != visited[-3]:
        visited.append([best_state(blocks, visited[-1], i) for i in range(n)])
    assert memory.recall(cue, order="synchronous").tolist() == visited[-1]

    moves = [any(best_state(blocks, pattern, i) != pattern[i] for i in range(n)) for pattern in patterns]
    assert memory.unstable.tolist() == np.flatnonzero(moves).tolist()


@pytest.mark.parametrize("rule", RULES)
def test_a_near_cue_is_recovered_in_any_order(rule):
    memory = Memory(TWO, rule=rule)
    for order in ["cyclic", "random", "shuffled", *list(permutations(range(8)))[::211]]:
        assert memory.recall([0, 1, 1, 1, 0, 0, 0, 0], order=order, seed=0).tolist() == TWO[0]


def test_patterns_that_differ_in_one_entry_are_both_stable():
    memory = Memory([TWO[0], [1, 1, 1, 1, 0, 0, 0, 1]])
    assert not len(memory.unstable)
    assert [memory.network.run(pattern).last_change for pattern in memory.patterns] == [0, 0]


def test_large_patterns_that_differ_in_one_entry():
    patterns = np.repeat(np.random.default_rng(0).integers(3, size=(20, 30_000)), 2, axis=0)
    patterns[np.arange(0, 40, 2), np.arange(20)] += 1
    assert np.array_equal(Memory(patterns % 3).recall(patterns % 3), patterns % 3)


@pytest.mark.parametrize("k", [2, 3])
def test_augmentation_undoes_a_relabelling(k):
    patterns = np.random.default_rng(0).integers(k, size=(3, 200))
    cues = (patterns + 1) % k
    assert np.array_equal(Memory(patterns, rule="hebb", augment=False).recall(cues), cues)
    assert np.array_equal(Memory(patterns, rule="hebb").recall(cues, seed=0), patterns)
    assert len(Memory(patterns, rule="hebb").network.neurons) == 200 + k


@pytest.mark.parametrize("binary", [False, True])
def test_correlated_digits(binary):
    digits = load_digits().images[:30]
    digits = digits > 7 if binary else digits
    assert not len(Memory(digits).unstable)
    assert len(Memory(digits, rule="hebb").unstable) > 20


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("filler", [np.nan, -7, None, "?"])
def test_completion_reads_only_what_is_known(rule, filler):
    rng = np.random.default_rng(0)
    pictures = rng.choice(np.uint8([0, 128, 255]), (3, 20, 20))
    known = np.tri(20, k=-8, dtype=bool)
    cues = np.where(known, pictures.astype(object), filler).tolist()
    recalled = Memory(pictures, rule=rule).recall(cues, known=known, seed=0)
    assert recalled.dtype == np.uint8
    assert np.array_equal(recalled, pictures)


@pytest.mark.parametrize("rule", RULES)
def test_known_entries_stay_even_if_wrong(rule):
    rng = np.random.default_rng(1)
    patterns, cues = rng.integers(2, size=(2, 4, 60))
    cues[0], known = 1 - patterns[0], rng.random((4, 60)) < [[0.9], [0.5], [0], [1]]
    assert np.array_equal(Memory(patterns, rule=rule).recall(cues, known=known)[known], cues[known])


def test_words():
    memory = Memory(["neuron", "weight"])
    memory.add("states")
    assert memory.recall(["stunes", "weiggt"], seed=0) == ["states", "weight"]
    assert memory.recall("neu???", known=[True] * 3 + [False] * 3) == "neuron"
    assert memory.recall(list("weiggt")).tolist() == list("weight")


def test_states_of_mixed_types():
    patterns = [[1, "a", None, 1, "a", 1], ["a", "a", 1, None, None, 1]]
    assert Memory(patterns).recall(patterns).tolist() == patterns


def test_adding_is_storing_together():
    patterns, cues = np.random.default_rng(0).integers(3, size=(2, 12, 40))
    memory = Memory(patterns[:1] % 2)
    assert len(memory.network.states) == 2
    memory.add(patterns[1])
    memory.add(patterns[2:])
    together = pickle.loads(pickle.dumps(Memory([patterns[0] % 2, *patterns[1:]])))
    assert np.array_equal(memory.recall(cues, seed=0), together.recall(cues, seed=0, n_jobs=2))
    assert (len(memory), len(memory.network.states)) == (12, 3)


@pytest.mark.parametrize(
    "patterns",
    [
        TWO * 700,
        [*TWO, *(1 - np.array(TWO))],
        [[5, 5, 5]],
        [[0], [1]],
        np.indices([2] * 10).reshape(10, -1).T,
    ],
)
def test_repeated_and_dependent_patterns(patterns):
    assert np.array_equal(Memory(patterns).recall(patterns), patterns)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Memory([]), "empty"),
        (lambda: Memory([0, 1, 0]), r"pass \[pattern\]"),
        (lambda: Memory([[0, 1], [1]]), "different lengths"),
        (lambda: Memory(["cat", "mouse"]), "'cat' and 'mouse'"),
        (lambda: Memory([[0, np.nan]]), "NaN"),
        (lambda: Memory([np.arange(20_000)]), "past the limit"),
        (lambda: Memory(TWO, rule="oja"), "rule='oja'"),
        (lambda: Memory(TWO, states=[-1, 1]), r"patterns\[0, 4\] is the unknown state 0"),
        (lambda: Memory(TWO).recall([0, 1]), r"shape \(2,\); it needs \(8,\)"),
        (lambda: Memory(TWO).recall([1, -1] * 4), r"cues\[1\] is the unknown state -1"),
        (lambda: Memory(TWO).recall(TWO[0], known=[0, 3]), "known must"),
        (lambda: Memory(TWO).add([[0, 1]]), "patterns has shape"),
        (lambda: Memory(np.eye(2, 9000)).network, "use recall"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
