from numpy import bool_, float64, int32, int64, uint8
from numpy.typing import NDArray

from mrem_ext.net import View

def select(view: View) -> tuple[NDArray[bool_], int]: ...
def remove(
    view: View, removed: NDArray[uint8]
) -> tuple[NDArray[int32], NDArray[int32], NDArray[float64], NDArray[float64]]: ...
def restore(
    indptr: NDArray[int64],
    indices: NDArray[int32],
    couplings: NDArray[float64],
    field: NDArray[float64],
    spins: NDArray[int64],
    state: NDArray[int32],
) -> None: ...
