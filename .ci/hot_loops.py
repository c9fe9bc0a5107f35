"""Write Cython's annotated report to build/annotate, and fail if a nogil kernel touches Python.

Cython refuses Python objects in nogil code, but it takes the GIL by itself for some things, such as a call
that might raise. That shows only in the C code.
"""

import re
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension

KERNELS, OUTPUT = Path("mrem_ext"), Path("build/annotate")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "initializedcheck": False,
    "wraparound": False,
    "cdivision": True,
}


def with_includes(path: Path) -> str:
    """The report leaves included files out, so they are pasted in."""
    return re.sub(r'(?m)^include "(.*)"$', lambda match: with_includes(KERNELS / match[1]), path.read_text())


def offenders(source: Path) -> list[str]:
    kernels = set(re.findall(r"(\w+)\([^()]*\) noexcept nogil:", source.read_text()))
    functions = re.findall(
        r"(?ms)^static [^\n;]*?(__pyx_f\w+)\([^\n;]*\{$(.*?)^\}", source.with_suffix(".c").read_text()
    )
    return [
        name
        for name, body in functions
        if "PyGILState_Ensure" in body and any(name.endswith(f"_{k}") for k in kernels)
    ]


def main() -> None:
    (OUTPUT / KERNELS).mkdir(parents=True, exist_ok=True)
    for path in KERNELS.glob("*.pxd"):
        (OUTPUT / path).write_text(path.read_text())
    sources = [
        OUTPUT / path for path in KERNELS.glob("*.pyx") if path.stem not in ("vector_baseline", "cython_api")
    ]
    for source in sources:
        source.write_text(with_includes(KERNELS / source.name))
    modules = [Extension(f"mrem_ext.{source.stem}", [str(source)]) for source in sources]
    cythonize(modules, annotate=True, quiet=True, include_path=[str(OUTPUT)], compiler_directives=DIRECTIVES)
    if found := [name for source in sources for name in offenders(source)]:
        sys.exit("These kernels take the GIL:\n" + "\n".join(found))
    print(f"No kernel takes the GIL. The report is in {OUTPUT / KERNELS}.")


if __name__ == "__main__":
    main()
