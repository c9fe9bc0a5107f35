"""Quick bounds on the colours that a graph needs. Every entry of a view is an edge."""
import numpy as np

from libc.stdint cimport int32_t, uint64_t

from mrem_ext.net cimport Net, Row, View, row_of
from mrem_ext.rng cimport below


def first_fit(View view, const int32_t[::1] order):
    """Give each node in turn the first colour that no neighbour has."""
    cdef int32_t[::1] colours = np.full(view.net.n, -1, np.int32)
    cdef int32_t[::1] taken = np.full(view.net.n + 2, -1, np.int32)
    cdef Py_ssize_t p, e
    cdef int32_t colour
    cdef Row row
    with nogil:
        for p in range(view.net.n):
            row, colour = row_of(&view.net, order[p]), 0
            for e in range(row.length):
                taken[colours[row.neighbours[e]] + 1] = <int32_t>p
            while taken[colour + 1] == p:
                colour += 1
            colours[order[p]] = colour
    return colours.base


def clique_size(View view, const int32_t[::1] starts):
    """The largest clique found by growing one from each start: in turn by degree, and at random."""
    cdef const Net* net = &view.net
    cdef int32_t[::1] left = np.empty(net.n, np.int32)
    cdef uint64_t rng = 0
    cdef Py_ssize_t s, p, e, pick, count, kept, size, largest = 0
    cdef Row row
    with nogil:
        for s in range(starts.shape[0]):
            row = row_of(net, starts[s])
            count, size = row.length, 1
            for e in range(count):
                left[e] = row.neighbours[e]
            while count and size + count > largest:
                pick = left[below(&rng, count)]
                for p in range(count if s & 1 == 0 else 0):
                    pick = left[p] if row_of(net, left[p]).length > row_of(net, pick).length else pick
                row, e, kept, size = row_of(net, pick), 0, 0, size + 1
                for p in range(count):  # Both lists are sorted.
                    while e < row.length and row.neighbours[e] < left[p]:
                        e += 1
                    left[kept] = left[p]
                    kept += e < row.length and row.neighbours[e] == left[p]
                count = kept
            largest = max(largest, size)
    return largest
