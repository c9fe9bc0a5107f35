"""The build of the vector kernels that suits this processor. MREM_BASELINE=1 forces the plain one."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from mrem_ext.cpu import has_avx2

_use_avx2 = os.environ.get("MREM_BASELINE") != "1" and has_avx2() and find_spec("mrem_ext.vector_avx2")
INSTRUCTION_SET = "avx2" if _use_avx2 else "baseline"

vector: Any = import_module(f"mrem_ext.vector_{INSTRUCTION_SET}")
