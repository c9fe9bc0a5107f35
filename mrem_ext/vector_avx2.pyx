"""The vector kernels, for AVX2. Importing this on an older processor can crash."""
include "vector.pxi"
