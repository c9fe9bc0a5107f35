from numpy import float64, int32, int64
from numpy.typing import NDArray

def pool_tables(
    values: NDArray[float64], shapes: NDArray[int32]
) -> tuple[NDArray[float64], NDArray[int64], NDArray[int32]]: ...
