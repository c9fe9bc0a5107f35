"""Optimal states of the networks that need no search."""
import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from mrem_ext.net cimport Net, Row, View, costs_at, row_of


def try_all(View view):
    """The state of least energy, or None if all are forbidden. The time grows with the number of states."""
    cdef const Net* net = &view.net
    cdef int32_t[::1] state = np.full(net.n + 1, -1, np.int32), best = np.zeros(net.n + 1, np.int32)
    cdef double[::1] partial = np.zeros(net.n + 1)  # The energy among the neurons before each.
    cdef int32_t[::1] holders = np.zeros(net.k, np.int32)
    cdef double energy, least = INFINITY
    cdef Py_ssize_t e, i = 0
    cdef Row row
    with nogil:
        while i >= 0:
            if i == net.n:
                if partial[i] < least and reach_their_least(net, &holders[0]):
                    least = partial[i]
                    best[:] = state
                i -= 1
                continue
            if state[i] >= 0:
                holders[state[i]] -= 1
            state[i] += 1
            if state[i] == net.counts[i]:
                state[i] = -1
                i -= 1
                continue
            holders[state[i]] += 1
            if net.sizes != NULL and holders[state[i]] > net.sizes[2 * state[i] + 1]:
                continue
            energy, row = partial[i] + net.unary[i * net.k + state[i]], row_of(net, i)
            for e in range(row.length):
                if row.neighbours[e] >= i:
                    break
                energy += row.weights[e] * costs_at(&row, e, state[row.neighbours[e]])[state[i]]
            if energy < INFINITY:
                i += 1
                partial[i] = energy
    return best.base[:net.n] if least < INFINITY else None


cdef inline bint reach_their_least(const Net* net, const int32_t* holders) noexcept nogil:
    cdef Py_ssize_t m
    for m in range(0 if net.sizes == NULL else net.k):
        if holders[m] < net.sizes[2 * m]:
            return False
    return True


def satisfy(View view):
    """The spins that give every term its least value, or None at the first conflict.

    The view is in spin form: one table, J/weight · s·s, and unary costs (−h, h).
    """
    cdef const Net* net = &view.net
    cdef int32_t[::1] state = np.full(net.n, -1, np.int32), queue = np.empty(net.n, np.int32)
    cdef Py_ssize_t root, with_field
    cdef bint consistent = True
    with nogil:
        for with_field in range(1, -1, -1):  # A part with no field at all may lie either way round.
            for root in range(net.n):
                if consistent and state[root] < 0 and (net.unary[2 * root] != 0) == with_field:
                    state[root], queue[0] = net.unary[2 * root] > 0, <int32_t>root
                    consistent = spread(net, &state[0], &queue[0])
    return state.base if consistent else None


cdef bint spread(const Net* net, int32_t* state, int32_t* queue) noexcept nogil:
    """Set all spins that are linked to queue[0]. Return whether no term objects."""
    cdef Py_ssize_t i, j, e, head = 0, tail = 1
    cdef double coupling
    cdef int32_t wanted
    cdef Row row
    while head < tail:
        i = queue[head]
        head += 1
        if net.unary[2 * i + state[i]] > 0:
            return False
        row = row_of(net, i)
        for e in range(row.length):
            j, coupling = row.neighbours[e], row.weights[e] * net.tables.cost[0]
            wanted = state[i] ^ (coupling > 0)
            if coupling == 0 or state[j] == wanted:
                continue
            if state[j] >= 0:
                return False
            state[j], queue[tail] = wanted, <int32_t>j
            tail += 1
    return True
