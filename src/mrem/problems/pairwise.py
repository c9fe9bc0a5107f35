"""What the problems share whose solution is a state of a network."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from mrem.network import Network
from mrem.search.network_task import StateTask

T = TypeVar("T", bound=StateTask)


class PairwiseProblem(ABC, Generic[T]):
    """A problem whose `task` holds its numbers."""

    task: T

    @property
    def names(self) -> tuple[Any, ...]:
        """The nodes or variables, in the order of a solution."""
        return self.task.neurons.tuple

    @cached_property
    def network(self) -> Network:
        """A network whose energy is the objective, up to sign and a constant."""
        return self._build_network()

    @abstractmethod
    def _build_network(self) -> Network: ...

    def objective(self, solution: Any) -> float:
        """The value of a solution, given in the order of `names` or as a mapping."""
        return self.task.objective(self.task.encode(solution, "solution"))

    def to_state(self, solution: Any) -> NDArray[Any]:
        """The state of `network` that stands for a solution."""
        return self.task.decode(self.task.encode(solution, "solution"))

    def from_state(self, state: Any) -> NDArray[Any]:
        """The solution that a state of `network` stands for."""
        return self.task.decode(self.task.encode(state, "state"))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of size {len(self.task.neurons)}, values {self.task.states}>"
