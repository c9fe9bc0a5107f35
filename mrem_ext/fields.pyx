"""What runs on a two-state network need in order to keep each neuron's field up to date."""
import numpy as np

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t

from mrem_ext.net cimport Table, View

cdef double DOUBT = 1e-6  # Of a neuron's terms. Rounding would need 10**9 shifts to drift so far.
cdef double LARGEST = 2.0**20  # Sums of multiples of 1/64 are exact, if no neuron's terms pass this.


cdef class Fields:
    def __init__(self, View view):
        cdef const Net* net = &view.net
        cdef const Table* table
        cdef Py_ssize_t i, e, m
        cdef double size
        cdef bint exact = True
        cdef Row row
        self.base, self.doubt = np.empty(net.n), np.empty(net.n)
        with nogil:
            for i in range(net.n):
                row, size = row_of(net, i), 0
                self.base[i] = net.unary[2 * i + 1] - net.unary[2 * i]
                self.origin += net.unary[2 * i]
                for m in range(2 * i, 2 * i + 2):
                    size += fabs(net.unary[m]) if net.unary[m] < INFINITY else 0
                    exact = exact and is_eighths(net.unary[m])
                for e in range(row.length):
                    table = table_at(&row, e)
                    self.base[i] += row.weights[e] * (table.cost[1] - table.cost[0])
                    self.origin += row.weights[e] * table.cost[0] / 2
                    size += fabs(row.weights[e]) * max(table.high, -table.low)
                    exact = exact and is_eighths(row.weights[e])
                    if e == 0 or row.table_of != NULL:
                        for m in range(4):
                            exact = exact and is_eighths(table.cost[m])
                self.doubt[i] = DOUBT * size
                exact = exact and size < LARGEST
        self.exact = exact
        if exact:
            self.doubt[:] = 0


cdef inline bint is_eighths(double value) noexcept nogil:
    return fabs(value) < LARGEST and <int64_t>(8 * value) == 8 * value
