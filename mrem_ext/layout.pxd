from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uintptr_t

from mrem_ext.net cimport View

ctypedef fused whole:
    int8_t
    int16_t
    int32_t

cdef enum:
    BLOCK = 64  # Neurons that are offered a move at once.
    GROUP = 4   # Sparse rows are padded to a multiple of this, so their loops are easy to predict.
    LINE = 64   # Bytes in a cache line.


cdef struct Grid:
    Py_ssize_t n, k
    Py_ssize_t planes  # Fields per neuron: one for two states (cost of 1 less cost of 0), else k.
    Py_ssize_t stride  # Of a plane, and of a dense row. Places from n on are padding.
    Py_ssize_t classes
    Py_ssize_t width   # Bytes in a weight, a field and a state.
    bint dense
    const int32_t* order   # The neuron at each place.
    const int32_t* bounds  # Sparse: class c, whose neurons share no pair, is bounds[c] to bounds[c + 1].
    const int64_t* indptr
    const int32_t* indices
    const void* weights    # What a neuron adds to each neighbour's field, in that neighbour's unit.
    const void* bias       # planes × stride
    const float* heat      # A neuron's own scale of temperature, in its unit.


cdef class Layout:
    cdef Grid grid
    cdef View view
    cdef list arrays
    cdef Py_ssize_t arrange(self, int32_t[::1] place, Py_ssize_t degree) except -1
    cdef const void* keep(self, array)


cdef inline void* aligned(const void* memory) noexcept nogil:
    """The next start of a cache line. Vectors that straddle two lines are slow."""
    return <void*>((<uintptr_t>memory + LINE - 1) // LINE * LINE)
