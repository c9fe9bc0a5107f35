"""Inputs on which .ci/fuzz.py found a fault."""

import pytest

from mrem.io import read_points, read_qaplib


def test_a_huge_flow_is_refused_without_a_warning(saved):
    with pytest.raises(ValueError, match=r"input\.txt: flow has an entry past"):
        read_qaplib(saved("2 / 1e308 3 1 0 / 0 2 5 0"))


def test_only_spaces_split_a_table_of_spaces(saved):
    assert read_points(saved("a b c d / 2 5 x\x1e9")).values.tolist() == [[2, 5]]
