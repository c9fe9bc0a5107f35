from numpy import int32
from numpy.typing import NDArray

from mrem_ext.net import View

def merge(view: View, best: NDArray[int32], other: NDArray[int32]) -> float: ...
