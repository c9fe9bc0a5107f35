from numpy import int32
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from mrem_ext.net import View

@disjoint_base
class Scrambler:
    def __init__(self, view: View, feasible: NDArray[int32], restricted: bool) -> None: ...
    def random_state(self, seed: int) -> NDArray[int32]: ...
