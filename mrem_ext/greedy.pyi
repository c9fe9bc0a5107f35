from numpy import int32
from numpy.typing import NDArray

from mrem_ext.net import View

def most_constrained_first(view: View, order: NDArray[int32]) -> NDArray[int32]: ...
def clique_size(view: View, starts: NDArray[int32]) -> int: ...
