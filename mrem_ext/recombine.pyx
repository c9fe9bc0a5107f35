"""Take the better parts of two states."""
import numpy as np

from libc.float cimport DBL_EPSILON
from libc.math cimport fabs
from libc.stdint cimport int32_t

from mrem_ext.net cimport Net, Row, View, costs_at, row_of


cdef struct Sum:
    double change
    double size  # Of its terms, which bounds its rounding error.


def merge(View view, int32_t[::1] best, const int32_t[::1] other):
    """Copy into `best` each connected region of differing neurons that `other` solves at least as well.

    No pair joins two regions, so their changes of energy add, and the result is no worse than either
    state. Every cost must be finite. Return the change of energy.
    """
    cdef const Net* net = &view.net
    cdef int32_t[::1] parent = np.empty(net.n, np.int32), differing = np.empty(net.n + 1, np.int32)
    cdef int32_t[::1] joined = np.empty(net.n + 1, np.int32)
    cdef Sum[::1] sums = np.empty(net.n, [("change", float), ("size", float)])
    cdef Py_ssize_t p, i, e, root, links, count = 0
    cdef double taken = 0
    with nogil:
        for i in range(net.n):
            differing[count] = parent[i] = <int32_t>i
            count += best[i] != other[i]
        # Union–find reads the rows in order. On large networks that beats a breadth-first search.
        for p in range(count):
            i = differing[p]
            links = weigh(net, &best[0], &other[0], i, &sums[i], &joined[0])
            for e in range(links):
                parent[find(&parent[0], joined[e])] = <int32_t>i
        for p in range(count - 1, -1, -1):  # A parent comes after its children.
            i = differing[p]
            root = parent[i] = parent[parent[i]]
            if root != i:
                sums[root].change += sums[i].change
                sums[root].size += sums[i].size
        for p in range(count):
            i = differing[p]
            root = parent[i]
            if sums[root].change <= 2 * DBL_EPSILON * sums[root].size:
                best[i] = other[i]
                if root == i and -sums[i].change > 2 * DBL_EPSILON * sums[i].size:
                    taken += sums[i].change
    return taken


cdef inline int32_t find(int32_t* parent, int32_t i) noexcept nogil:
    while parent[i] != i:
        parent[i] = parent[parent[i]]
        i = parent[i]
    return i


cdef inline Py_ssize_t weigh(const Net* net, const int32_t* best, const int32_t* other, Py_ssize_t i,
                             Sum* out, int32_t* joined) noexcept nogil:
    """Write a neuron's share of its region's change. List its earlier neighbours that differ too."""
    cdef double[2] share = [1, 0.5]  # A pair inside the region is met from both its ends.
    cdef double term = net.unary[i * net.k + other[i]] - net.unary[i * net.k + best[i]]
    cdef Sum total = Sum(term, fabs(term))
    cdef Py_ssize_t e, j, links = 0, last = -1
    cdef Row row = row_of(net, i)
    for e in range(row.length):
        j = row.neighbours[e]
        term = row.weights[e] * share[best[j] != other[j]] * (
            costs_at(&row, e, other[j])[other[i]] - costs_at(&row, e, best[j])[best[i]])
        total.change += term
        total.size += fabs(term)
        joined[links] = <int32_t>j
        links += (best[j] != other[j]) & (j < i) & (j != last)
        last = j
    out[0] = total
    return links
