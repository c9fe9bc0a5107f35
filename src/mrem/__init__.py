"""MREM networks: Hopfield networks whose neurons take any finite set of states."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrem.errors import Infeasible, Interrupted
from mrem.network import Network, Run, Runs
from mrem.search.driver import solve
from mrem.search.result import Result

if TYPE_CHECKING:
    from mrem import cluster as cluster
    from mrem import dimod as dimod
    from mrem import io as io
    from mrem import models as models
    from mrem import plot as plot
    from mrem import problems as problems
    from mrem.models import ContinuousNetwork, Memory

__all__ = [
    "ContinuousNetwork",
    "Infeasible",
    "Interrupted",
    "Memory",
    "Network",
    "Result",
    "Run",
    "Runs",
    "get_include",
    "solve",
]
__version__ = "0.2.0"

_LAZY = ("cluster", "dimod", "io", "models", "plot", "problems")


def get_include() -> str:
    """The folder for Cython's `include_path`, in which it finds `mrem.cython_api`."""
    return str(Path(__file__).parents[1])


def __getattr__(name: str) -> Any:
    """Load a subpackage when it is first used."""
    if name in _LAZY:
        return import_module(f"mrem.{name}")
    if name in ("ContinuousNetwork", "Memory"):
        return getattr(import_module("mrem.models"), name)
    raise AttributeError(f"module 'mrem' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_LAZY, "__version__"]
