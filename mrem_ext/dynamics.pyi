from typing import Any

from numpy import int32, uint64
from numpy.typing import NDArray

from mrem_ext.fields import Fields
from mrem_ext.net import View
from mrem_ext.walk import Walk

def random_state(view: View, seed: int) -> NDArray[int32]: ...

class Runner(Walk):
    def __init__(
        self,
        view: View,
        scores: View,
        fields: Fields | None,
        order: tuple[Any, ...],
        adjacent: bool,
        tracing: bool,
        cancelled: object = None,
    ) -> None: ...
    def run(self, states: NDArray[int32], random_start: bool, seeds: NDArray[uint64]) -> tuple[Any, ...]: ...
    def descend(self, state: NDArray[int32]) -> bool: ...
