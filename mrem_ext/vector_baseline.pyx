"""The vector kernels, for any processor."""
include "vector.pxi"
