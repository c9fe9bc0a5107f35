"""The example package, built against whichever mrem is installed."""

import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import Model
from samples import models, permitted_state, seeds
from scipy import sparse


@pytest.fixture(scope="module")
def descent(tmp_path_factory):
    pytest.importorskip("Cython")
    folder = shutil.copytree(
        Path(__file__).parents[1] / "examples" / "embedding", tmp_path_factory.mktemp("a") / "b"
    )
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "--inplace"], cwd=folder, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return import_module("descent")


def buffers(model, state):
    W = sparse.csr_array(model.W, dtype=float)
    return (
        W.indptr.astype(np.int64),
        W.indices,
        W.data,
        model.G.astype(float),
        model.T,
        np.array(state, np.int32),
    )


@given(model=models(), rule=st.sampled_from(["sweep", "update", "step"]), seed=seeds)
def test_the_kernels_match_the_oracle(descent, model, rule, seed):
    n, start = len(model.W), permitted_state(model, seed)
    assert descent.energy(*buffers(model, start)) == model.energy(start)
    plain = Model(np.triu(model.W, 1) + np.triu(model.W, 1).T, model.G, model.T)
    arrays, end = (
        buffers(plain, start),
        plain.walk(start, range(n), 2 * n, "step" if rule == "step" else "full")[-1],
    )
    assert descent.descend(*arrays, 2, rule) == plain.energy(end) - plain.energy(start)
    assert arrays[-1].tolist() == end


@pytest.mark.parametrize(
    ("W", "state"), [([[0, 1], [0, 0]], [0, 0]), ([[1, 0], [0, 0]], [0, 0]), ([[0, 1], [1, 0]], [0, 2])]
)
def test_unsuitable_buffers_are_told_apart(descent, W, state):
    with pytest.raises(ValueError, match="symmetric"):
        descent.descend(*buffers(Model(np.array(W), np.eye(2), np.zeros((2, 2))), state), 1)
