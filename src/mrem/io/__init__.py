"""Readers for the usual benchmark formats. All read ``.gz`` files too."""

from mrem.io.graph import read_graph
from mrem.io.qubo import read_qubo

__all__ = ["read_graph", "read_qubo"]
