from libc.stdint cimport int32_t, int64_t

from mrem_ext.metric cimport Metric, Space

cdef enum:
    DEGREE = 10  # Candidate edges per node.


cdef struct Road:
    int64_t cost  # barred() where a node has fewer candidates.
    int32_t to


cdef class Roads:
    cdef readonly Metric metric
    cdef const Space* space
    cdef Road[:, ::1] table  # Each node's candidates, cheapest first.


cdef void follow(const int32_t* links, int32_t* order, Py_ssize_t n) noexcept nogil
