"""What the problems share whose solution is a state of a network."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from mrem.network import Network
from mrem.network.names import encode
from mrem.search.network_task import NetworkTask


class PairwiseProblem(ABC):
    """A problem whose `task` holds its numbers, as a form whose energy is the objective or its negative."""

    task: NetworkTask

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
        return self.task.objective(self._encode("solution", solution))

    def to_state(self, solution: Any) -> NDArray[Any]:
        """The state of `network` that stands for a solution."""
        return self.task.decode(self._encode("solution", solution))

    def from_state(self, state: Any) -> NDArray[Any]:
        """The solution that a state of `network` stands for."""
        return self.task.decode(self._encode("state", state))

    def _encode(self, argument: str, values: Any) -> NDArray[Any]:
        return encode(argument, values, self.task.neurons, self.task.states, self.task.noun)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {len(self.task.neurons)} {self.task.noun}s, values {self.task.states}>"
        )
