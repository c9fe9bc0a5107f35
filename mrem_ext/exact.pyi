from numpy import int32
from numpy.typing import NDArray

from mrem_ext.net import View

def try_all(view: View) -> NDArray[int32] | None: ...
def satisfy(view: View) -> NDArray[int32] | None: ...
