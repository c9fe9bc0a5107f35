from Cython.Build import cythonize
from setuptools import setup

import mrem

setup(
    py_modules=[], ext_modules=cythonize("descent.pyx", include_path=[mrem.get_include()], build_dir="build")
)
