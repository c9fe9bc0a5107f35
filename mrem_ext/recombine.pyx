"""Take the better parts of two states."""
import numpy as np

from libc.float cimport DBL_EPSILON
from libc.math cimport fabs
from libc.stdint cimport int32_t, uint8_t

from mrem_ext.net cimport Net, Row, View, costs_at, row_of


def merge(View view, int32_t[::1] best, const int32_t[::1] other):
    """Copy into `best` each connected region of differing neurons that `other` solves at least as well.

    No pair joins two regions, so their changes of energy add, and the result is no worse than either
    state. Every cost must be finite. Return the change of energy.
    """
    cdef const Net* net = &view.net
    cdef int32_t[::1] region = np.empty(net.n + 1, np.int32)
    cdef uint8_t[::1] waiting = np.empty(net.n, np.uint8)
    cdef Py_ssize_t root, i, size
    cdef double change, taken = 0
    with nogil:
        for i in range(net.n):
            waiting[i] = best[i] != other[i]
        for root in range(net.n):
            if not waiting[root]:
                continue
            region[0], waiting[root] = <int32_t>root, False
            change = explore(net, &best[0], &other[0], &region[0], &waiting[0], &size)
            if change <= 0:
                taken += change
                for i in range(size):
                    best[region[i]] = other[region[i]]
    return taken


cdef inline double explore(const Net* net, const int32_t* best, const int32_t* other, int32_t* region,
                           uint8_t* waiting, Py_ssize_t* size) noexcept nogil:
    """Grow `region` from its first neuron. Return the change of energy if it took `other`'s states."""
    cdef Py_ssize_t i, j, e, head = 0, tail = 1
    cdef double term, change = 0, magnitude = 0
    cdef double[2] share = [1, 0.5]  # A pair inside the region is met from both its ends.
    cdef Row row
    while head < tail:
        i = region[head]
        head += 1
        term = net.unary[i * net.k + other[i]] - net.unary[i * net.k + best[i]]
        change += term
        magnitude += fabs(term)
        row = row_of(net, i)
        for e in range(row.length):
            j = row.neighbours[e]
            term = row.weights[e] * share[best[j] != other[j]] * (
                costs_at(&row, e, other[j])[other[i]] - costs_at(&row, e, best[j])[best[i]])
            change += term
            magnitude += fabs(term)
            region[tail] = <int32_t>j
            tail += waiting[j]
            waiting[j] = False
    size[0] = tail
    return change if fabs(change) > 2 * DBL_EPSILON * magnitude else 0
