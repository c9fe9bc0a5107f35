"""MREM networks: Hopfield networks whose neurons take any finite set of states."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from mrem.errors import Infeasible, Interrupted
from mrem.network import Network, Run, Runs
from mrem.search.driver import solve
from mrem.search.result import Result

if TYPE_CHECKING:
    from mrem import io as io
    from mrem import plot as plot
    from mrem import problems as problems

__all__ = ["Infeasible", "Interrupted", "Network", "Result", "Run", "Runs", "solve"]
__version__ = "0.1.0"

_LAZY = ("io", "plot", "problems")


def __getattr__(name: str) -> ModuleType:
    """Load a subpackage when it is first used."""
    if name in _LAZY:
        return import_module(f"mrem.{name}")
    raise AttributeError(f"module 'mrem' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_LAZY, "__version__"]
