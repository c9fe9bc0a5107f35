"""Lay a two-state or Potts network out for the annealing chain, in small integers.

Each neuron's field has its own unit, a power of two, so that no sum overflows and a weak neuron keeps
as many digits as a strong one. Integers never drift. The rounding only steers the search: states are
compared on the true weights.
"""
import numpy as np

from libc.math cimport INFINITY, copysign, fabs, frexp, ldexp, sqrt
from libc.stdint cimport uint8_t

from mrem_ext.net cimport Net, Row, row_of

cdef enum:
    NARROW_BITS = 14
    WIDE_BITS = 29
    NARROW_DEGREE = 256  # Longer rows would leave a rounded int16 weight under 5 bits.
    DENSE_SHARE = 20     # Adding whole rows in vector instructions wins from 1/20 full.


cdef class Layout:
    """The read-only arrays of a chain. `view` has one table; with two states it is J/weight · s·s."""

    def __init__(self, View view):
        cdef const Net* net = &view.net
        cdef Grid* grid = &self.grid
        self.view, self.arrays = view, []
        grid.n, grid.k, grid.planes = net.n, net.k, 1 if net.k == 2 else net.k
        grid.stride = (net.n // BLOCK + 2) * BLOCK
        grid.dense = net.indptr[net.n] * DENSE_SHARE >= net.n * net.n

        cdef double[:, ::1] bias = np.empty((net.n, grid.planes))
        cdef double[::1] scale = np.empty(net.n), sigma = np.empty(net.n)
        cdef Py_ssize_t i, degree = 0
        cdef bint exact = True
        with nogil:
            for i in range(net.n):
                scale[i] = measure(net, i, &bias[i, 0], &sigma[i])
                exact = exact and is_whole(net, i, &bias[i, 0], grid.planes, scale[i])
                degree = max(degree, net.indptr[i + 1] - net.indptr[i])
        self.exact, grid.wide = exact, not exact and degree > NARROW_DEGREE
        if grid.wide:
            for i in range(net.n):
                scale[i] = ldexp(scale[i], WIDE_BITS - NARROW_BITS)

        order = np.arange(net.n, dtype=np.int32)
        cdef int32_t[::1] place = order
        cdef int64_t[::1] indptr
        cdef Py_ssize_t entries = net.n * grid.stride
        order, bounds = (order, np.int32([0, net.n])) if grid.dense else sort_into_classes(view, degree)
        grid.classes, grid.bounds = len(bounds) - 1, <const int32_t*>self.keep(bounds)
        grid.order = <const int32_t*>self.keep(order)
        if not grid.dense:
            indptr = np.zeros(net.n + 1, np.int64)
            for i in range(net.n):
                place[grid.order[i]] = <int32_t>i
                indptr[i + 1] = indptr[i] + padded(row_of(net, grid.order[i]).length)
            entries = indptr[net.n]
            grid.indptr = <const int64_t*>self.keep(indptr.base)
            grid.indices = <const int32_t*>self.keep(np.empty(entries + 1, np.int32))
        dtype = np.int32 if grid.wide else np.int16
        grid.weights = aligned(self.keep(np.zeros(entries + LINE, dtype)))
        grid.bias = self.keep(np.zeros(grid.planes * grid.stride, dtype))
        cdef float* heat = <float*>self.keep(np.zeros(grid.stride, np.float32))
        grid.heat = heat
        with nogil:
            for i in range(net.n):
                heat[place[i]] = <float>(sigma[i] * scale[i])
            if grid.wide:
                fill(net, grid, &place[0], &scale[0], &bias[0, 0], <int32_t*>grid.weights)
            else:
                fill(net, grid, &place[0], &scale[0], &bias[0, 0], <int16_t*>grid.weights)

    def __reduce__(self):
        return Layout, (self.view,)

    @property
    def dense(self):
        return self.grid.dense

    @property
    def bits(self):
        return 32 if self.grid.wide else 16

    cdef const void* keep(self, array):
        """Keep an array alive, and return where it starts."""
        cdef const uint8_t[::1] memory = array.view(np.uint8)
        self.arrays.append(array)
        return &memory[0]


cdef inline Py_ssize_t padded(Py_ssize_t length) noexcept nogil:
    return (length + GROUP - 1) // GROUP * GROUP


cdef double measure(const Net* net, Py_ssize_t i, double* bias, double* sigma) noexcept nogil:
    """Write a neuron's fields with no neighbour on, and the norm of its row. Return its int16 scale."""
    cdef Row row = row_of(net, i)
    cdef const double* unary = net.unary + i * net.k
    cdef double total = 0, reach = 0, square = 0, least = INFINITY, peak = 0, coupling = net.tables.coupling
    cdef Py_ssize_t e, m
    cdef int exponent
    for e in range(row.length):
        total += row.weights[e]
        reach += fabs(row.weights[e])
    cdef double shrink = 1 / reach if reach > 1e-300 else 0  # Squares of the raw weights could overflow.
    for e in range(row.length):
        square += (row.weights[e] * shrink) * (row.weights[e] * shrink)
    reach *= fabs(coupling)
    sigma[0] = reach * sqrt(square)
    # A bias far beyond the neighbours' reach decides alone. Clipped, it leaves digits for the weights.
    cdef double limit = 4 * reach if reach > 0 else 1e-280
    if net.k == 2:
        bias[0] = min(max(unary[1] - unary[0], -limit), limit) - coupling * total / 2
        peak = fabs(bias[0])
    else:
        for m in range(net.k):
            least = min(least, unary[m])
        for m in range(net.k):
            bias[m] = min(unary[m] - least, limit)
            peak = max(peak, bias[m])
    frexp(peak + reach, &exponent)
    return ldexp(1, NARROW_BITS - max(exponent, -960))


cdef inline int32_t nearest(double value) noexcept nogil:
    return <int32_t>(value + copysign(0.5, value))


cdef bint is_whole(const Net* net, Py_ssize_t i, const double* bias, Py_ssize_t planes,
                   double scale) noexcept nogil:
    cdef Row row = row_of(net, i)
    cdef double value, coupling = net.tables.coupling
    cdef Py_ssize_t e, m, misses = 0
    for m in range(planes):
        misses += nearest(bias[m] * scale) != bias[m] * scale
    for e in range(row.length):
        value = row.weights[e] * coupling * scale
        misses += nearest(value) != value
    return misses == 0


cdef sort_into_classes(View view, Py_ssize_t degree):
    """Colour the neurons greedily. Return them by colour and padded length, and the colours' bounds."""
    cdef const Net* net = &view.net
    cdef int32_t[::1] colour = np.empty(net.n, np.int32), taken = np.full(degree + 1, -1, np.int32)
    cdef int32_t[::1] length = np.empty(net.n, np.int32)
    cdef Py_ssize_t i, e, c, colours = 0
    cdef Row row
    with nogil:
        for i in range(net.n):
            row = row_of(net, i)
            for e in range(row.length):
                if row.neighbours[e] >= i:
                    break
                taken[colour[row.neighbours[e]]] = <int32_t>i
            c = 0
            while taken[c] == i:
                c += 1
            colour[i], length[i], colours = <int32_t>c, padded(row.length) // GROUP, max(colours, c + 1)
    by_length, _ = sort_by(np.arange(net.n, dtype=np.int32), length, degree // GROUP + 2)
    return sort_by(by_length, colour, colours)


cdef sort_by(const int32_t[::1] items, const int32_t[::1] key, Py_ssize_t keys):
    """A stable counting sort. Return the items, and where each key's run starts and ends."""
    cdef int32_t[::1] result = np.empty(items.shape[0], np.int32), bounds = np.zeros(keys + 2, np.int32)
    cdef Py_ssize_t i
    with nogil:
        for i in range(items.shape[0]):
            bounds[key[i] + 2] += 1
        for i in range(keys):
            bounds[i + 2] += bounds[i + 1]
        for i in range(items.shape[0]):
            result[bounds[key[items[i]] + 1]] = items[i]
            bounds[key[items[i]] + 1] += 1
    return result.base, bounds.base[:keys + 1]


cdef void fill(const Net* net, const Grid* grid, const int32_t* place, const double* scale,
               const double* bias, whole* weights) noexcept nogil:
    cdef int32_t* indices = <int32_t*>grid.indices
    cdef double coupling = net.tables.coupling
    cdef Py_ssize_t i, p, e, j, m
    cdef int64_t start
    cdef Row row
    for i in range(net.n):
        p, row = place[i], row_of(net, i)
        for m in range(grid.planes):
            (<whole*>grid.bias)[m * grid.stride + p] = <whole>nearest(bias[i * grid.planes + m] * scale[i])
        if grid.dense:
            for e in range(row.length):
                j = row.neighbours[e]
                weights[p * grid.stride + j] = <whole>nearest(row.weights[e] * coupling * scale[j])
            continue
        start = grid.indptr[p]
        for e in range(row.length):
            j = row.neighbours[e]
            indices[start + e] = place[j]
            weights[start + e] = <whole>nearest(row.weights[e] * coupling * scale[j])
        for e in range(row.length, padded(row.length)):  # Zeros, spread out so that none waits for another.
            indices[start + e] = <int32_t>(net.n + (p * GROUP + e) % BLOCK)
