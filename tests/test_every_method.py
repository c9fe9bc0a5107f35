"""Faults that users have met in similar tools, each looked for in every method of search."""

import gc
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from catalogue import RECIPES, build, objective

import mrem
from mrem import solve
from mrem.search.driver import task_of

every_method = pytest.mark.parametrize("name", RECIPES)
POWERS = {
    "colours": 0,
    "fewest colours": 0,
    "queens": 0,
    "assignment": 2,
    "large assignment": 2,
    "k-means": 2,
}
PACKAGE = str(Path(mrem.__file__).parent)


def short(problem, **options):
    return solve(problem, **{"sweeps": 60, "seed": 0} | options)


@every_method
@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30, 1e-9, 1e9])
def test_scale_does_not_matter(name, scale):
    """This also shows that no fraction is rounded to a whole number."""
    plain, scaled = short(build(name), sweeps=400), short(build(name, lambda a: a * scale), sweeps=400)
    assert scaled.objective / scale ** POWERS.get(name, 1) == pytest.approx(plain.objective, rel=0.02)


@every_method
@pytest.mark.filterwarnings("ignore:Only 1 points are distinct")
def test_all_zeros(name):
    assert solve(build(name, np.zeros_like)).objective == (name == "fewest colours")


@every_method
@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.float32, ">f8"])
def test_any_array_is_read_and_left_alone(name, dtype):
    def awkward(array):
        view = np.asfortranarray(array.repeat(2, axis=0).astype(dtype))[::2]
        view.flags.writeable = False
        return view

    assert np.array_equal(short(build(name, awkward)).solution, short(build(name)).solution)


@every_method
def test_a_problem_keeps_its_own_numbers(name):
    given = []
    problem = build(name, lambda array: given.append(array.copy()) or given[-1])
    assert all(map(np.array_equal, given, RECIPES[name][1:]))
    for array in given:
        array[...] = np.nan
    assert short(problem).objective == short(build(name)).objective


@pytest.mark.parametrize("name", sorted(set(RECIPES) - {"queens"}))
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_number_that_is_not_finite_is_refused(name, value):
    def spoiled(array):
        array = array.copy()
        array.flat[-2] = value
        return array

    with pytest.raises(ValueError, match=r"\] is (NaN|-inf)"):
        build(name, spoiled)


@every_method
def test_a_start_is_kept_or_refused(name):
    problem = build(name)
    good = short(problem, sweeps=300)
    sign = -1 if task_of(problem).maximize else 1
    assert sign * solve(problem, start=good.solution, sweeps=1).objective <= sign * good.objective
    for value in (10**6, -2, 0.5):
        start = good.solution.astype(type(value))
        start.flat[1] = value
        with pytest.raises(ValueError, match=f"start gives .* 1 the unknown value {value}"):
            solve(problem, start=start)
    with pytest.raises(ValueError, match="start has"):
        solve(problem, start=good.solution[1:])


@every_method
@pytest.mark.parametrize("limit", [{"sweeps": 1}, {"time_limit": 1e-6}, {"sweeps": 50, "n_jobs": 2}])
def test_every_answer_is_valid_and_has_its_own_objective(name, limit):
    problem, seen = build(name), []
    result = solve(problem, callback=seen.append, **limit)
    for answer in [*seen, result]:
        assert answer.objective == pytest.approx(objective(problem, answer.solution), rel=1e-12)


@every_method
def test_only_a_proof_ends_a_time_limit_early(name):
    result = solve(build(name), time_limit=0.1)
    assert result.stop == "optimal" or (result.stop == "time" and result.seconds >= 0.05)


@every_method
def test_threads_give_the_serial_answers(name):
    problem = build(name)
    with ThreadPoolExecutor(2) as pool:
        threaded = list(pool.map(lambda seed: short(problem, seed=seed).solution, range(4)))
    assert np.array_equal(threaded, [short(build(name), seed=seed).solution for seed in range(4)])


@every_method
def test_a_searcher_goes_on_after_a_pickle(name):
    task = task_of(build(name))
    searcher = task.searcher(0, np.inf)
    for step in range(12):
        if not searcher.optimal:
            searcher.advance(5, step / 1000, 1e-4)
        searcher = pickle.loads(pickle.dumps(searcher))
    searcher.finish()
    assert task.objective(searcher.best()) == pytest.approx(
        objective(build(name), task.decode(searcher.best()))
    )


def pressed_at(call, moment):
    """Raise KeyboardInterrupt at one of the points where Python would. Return the result, and the points."""
    points = count(1)

    def press(frame, event, _):
        if (
            event in ("call", "c_return")
            and frame.f_code.co_filename.startswith(PACKAGE)
            and next(points) == moment
        ):
            raise KeyboardInterrupt

    sys.setprofile(press)
    try:
        return call(), next(points)
    except KeyboardInterrupt as interruption:
        return getattr(interruption, "result", None), moment
    finally:
        sys.setprofile(None)


@every_method
def test_ctrl_c_may_come_at_any_point(name):
    _, points = pressed_at(partial(short, build(name), sweeps=150), 0)
    stops = []
    for moment in range(1, points, points // 40 + 1):
        problem = build(name)
        result, _ = pressed_at(partial(short, problem, sweeps=150), moment)
        for answer in filter(None, [result, short(problem, sweeps=1)]):
            assert answer.objective == pytest.approx(objective(problem, answer.solution), rel=1e-12)
            stops.append(answer.stop)
    assert "interrupted" in stops


def test_ten_thousand_solves_leak_nothing():
    problems = [
        build(name) for name in RECIPES if name not in ("k-means", "sampled clusters", "large assignment")
    ]

    def used_after(solves):
        for turn in range(solves):
            solve(problems[turn % len(problems)], sweeps=1)
        gc.collect()
        return sys.getallocatedblocks(), sum(map(sys.getrefcount, problems)), threading.active_count()

    before, after = used_after(500), used_after(10_000)
    assert after[0] - before[0] < 300
    assert after[1:] == before[1:]


@every_method
def test_a_problem_frees_its_memory_at_once(name):
    """Without the garbage collector, which does not see how large the arrays are."""
    short(build(name))
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(3):
            short(build(name))
        arrays = tracemalloc.take_snapshot().filter_traces(
            [tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)]
        )
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sum(trace.size for trace in arrays.traces) < 1000
