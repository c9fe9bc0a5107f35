"""Networks and the paper's dynamics."""

from mrem.network.dynamics import Run, Runs
from mrem.network.network import Network

__all__ = ["Network", "Run", "Runs"]
