# Which holder of state a would move to state b most cheaply? A binary tree over the neurons answers that.
#
# Node 1 is the root, and each leaf stands for `span` neurons in a row. least[node, a, b] is at most
# costs[j, b] − costs[j, a], for each holder j of a below the node. Its owner may raise it to the true least.
from libc.stdint cimport int32_t


cdef class Movers:
    cdef Py_ssize_t n, k, span, leaves
    cdef double[:, :, ::1] least

    cdef void clear(self) noexcept nogil
    cdef void offer(self, Py_ssize_t j, Py_ssize_t a, const double* costs, Py_ssize_t count) noexcept nogil
    cdef void recount(self, Py_ssize_t j, Py_ssize_t a, const int32_t* state,
                      const double* costs) noexcept nogil
    cdef Py_ssize_t cheapest(self, Py_ssize_t a, Py_ssize_t b, const int32_t* state,
                             const double* costs) noexcept nogil
