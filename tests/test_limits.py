"""What is too large is refused before it takes memory, and the build runs on other machines."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mrem_ext.net

plain_linux = pytest.mark.skipif(
    sys.platform != "linux" or "asan" in os.environ.get("LD_PRELOAD", ""),
    reason="it needs Linux, and AddressSanitizer reserves terabytes",
)
CAPPED = """
import resource, numpy as np, mrem
from pathlib import Path
from scipy import sparse
from mrem.problems import *
from mrem.io import *

def saved(text):
    Path("large.txt").write_text(text)
    return "large.txt"

pages = int(Path("/proc/self/statm").read_text().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + 2**30, resource.RLIM_INFINITY))
try:
    {}
except ValueError as error:
    print(error)
"""


@plain_linux
@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("read_graph(saved('1000000000 1\\n1 2 1'))", "line 1: .*limit"),
        ("read_graph(saved('p edge 40000000 1\\ne 1 2'))", "line 1: .*GiB"),
        ("read_graph(saved('%%MatrixMarket matrix array real general\\n90000 90000\\n1'))", "data ends"),
        ("read_qubo(saved('p qubo 0 1000000000 0 0'))", "line 1: .*limit"),
        ("read_qaplib(saved('1000000 1 2 3'))", "data ends"),
        ("read_tsplib(saved('DIMENSION: 1000000000\\nEDGE_WEIGHT_TYPE: GEO'))", "line 1: .*limit"),
        ("read_uai(saved('MARKOV 40000 ' + '9999 ' * 40000 + '0'))", "GiB"),
        ("read_wcsp(saved('x 9 2000 36 9 ' + '2000 ' * 9 + '2 0 1 0 0 ' * 36))", "GiB"),
        ("mrem.Network(sparse.coo_array((10**6, 10**6)), np.eye(400))", "GiB"),
        ("MaxCut(np.broadcast_to(1, (30000, 30000)))", "graph.*GiB"),
        ("Coloring(np.zeros((2, 2)), 10000)", "GiB"),
        ("Queens(10**9)", "limit"),
        ("Labeling(np.broadcast_to(1, (5000, 5000, 16)), np.eye(16))", "data_cost.*GiB"),
        ("Clustering(np.arange(10**5), 4000)", "GiB"),
        ("mrem.solve(Tsp.from_points(np.random.rand(2 * 10**6, 2)))", "search.*GiB"),
        ("mrem.solve(MaxCut(sparse.coo_array((10**5, 10**5)), 50), n_jobs=100)", "n_jobs=100.*GiB"),
        ("mrem.Network(np.eye(1000), np.eye(2)).run_many(400000)", "count=400000.*GiB"),
        ("mrem.Memory(np.random.randint(2, size=(9000, 9000), dtype='i1'))", "GiB"),
    ],
)
def test_a_refusal_under_a_cap_on_memory(tmp_path, call, message):
    run = subprocess.run(
        [sys.executable, "-c", CAPPED.format(call)], capture_output=True, text=True, cwd=tmp_path
    )
    assert re.search(message, run.stdout), run.stdout + run.stderr


@plain_linux
@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="it needs qemu-user"
)
def test_a_processor_without_avx2():
    script = "import mrem; print(mrem.solve(mrem.problems.MaxCut([[1] * 40] * 40)))"
    line = [shutil.which("qemu-x86_64"), "-cpu", "Nehalem", sys.executable, "-c", script]
    output = subprocess.check_output(line, text=True, env={"PYTHONPATH": os.pathsep.join(sys.path)})
    assert "objective=400.0" in output and "instruction_set='baseline'" in output


def test_no_kernel_depends_on_numpys_binary_interface():
    """Every module that does must look it up under this name."""
    kernels = [
        path for path in Path(mrem_ext.net.__file__).parent.iterdir() if path.suffix in (".so", ".pyd")
    ]
    assert kernels
    assert not [path for path in kernels if b"_ARRAY_API" in path.read_bytes()]
