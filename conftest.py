"""Settings for the tests, and for the examples in docstrings and docs."""

import os
import signal
from pathlib import Path

import hypothesis
import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import mrem

matplotlib.use("agg")
hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100)
hypothesis.settings.register_profile("deep", deadline=None, max_examples=3000)
hypothesis.settings.load_profile("quick")


@pytest.fixture(autouse=True)
def scratch_folder(request, doctest_namespace):
    """Examples may write files and draw figures."""
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        if request.node.path.suffix == ".py":  # The docs show their own imports.
            doctest_namespace.update(mrem=mrem, np=np, Path=Path)
    yield
    pyplot.close("all")


@pytest.fixture(scope="session", autouse=True)
def ctrl_c():
    """A process that was started in the background ignores Ctrl-C, which some tests press."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark files."""
    if "MREM_DATA" not in os.environ:
        pytest.skip("MREM_DATA is not set")
    return Path(os.environ["MREM_DATA"])


@pytest.fixture
def saved(tmp_path):
    """Write a file, in which " / " stands for a line break."""

    def save(text, name="input.txt"):
        (tmp_path / name).write_bytes(text.replace(" / ", "\n").encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save
