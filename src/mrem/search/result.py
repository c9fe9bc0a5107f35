"""What `solve` returns."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from mrem.network.names import Names


@dataclass(frozen=True, eq=False)
class Result:
    """The best answer of a search.

    Attributes
    ----------
    solution : read-only array
        It meets every hard constraint.
    objective : float
        Recomputed from `solution`, on the problem's own numbers.
    stop : str
        Why the search ended: ``"time"``, ``"sweeps"``, ``"target"``, ``"optimal"``, ``"callback"`` or
        ``"interrupted"``. The result that a callback sees has ``"callback"``.
    seconds : float
        Wall-clock time of the whole call.
    sweeps : int
        The work done, summed over the jobs.
    method : str
        The method of search that the problem's structure chose.
    instruction_set : str
        ``"avx2"`` or ``"baseline"``, in the calling process.
    tried, accepted : int
        The method's own moves that were offered, and that were made, summed over the jobs.
    seed : int
        The seed, drawn if none was given.
    history : tuple of (seconds, objective)
        Each improvement.
    """

    solution: NDArray[Any]
    objective: float
    stop: str
    seconds: float
    sweeps: int
    method: str
    instruction_set: str
    tried: int
    accepted: int
    seed: int
    history: tuple[tuple[float, float], ...] = field(repr=False)
    _names: Names = field(repr=False)
    _values: NDArray[Any] = field(repr=False)

    def as_dict(self) -> dict[Any, Any]:
        """The solution, by the name of each neuron. For a tour, each city's position in it."""
        return dict(zip(self._names.values, self._values.tolist(), strict=True))
