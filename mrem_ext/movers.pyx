"""The cheapest moves between each two states; see movers.pxd."""
import numpy as np

from libc.math cimport INFINITY


cdef class Movers:
    def __init__(self, Py_ssize_t n, Py_ssize_t k):
        self.n, self.k, self.leaves = n, k, 1
        while self.leaves * max(64, 8 * k) < n:  # The tree is then smaller than the n×k costs.
            self.leaves *= 2
        self.span = n // self.leaves + 1
        self.least = np.empty((2 * self.leaves, k, k))
        self.clear()

    cdef void clear(self) noexcept nogil:
        self.least[1:, :, :] = INFINITY

    cdef void offer(self, Py_ssize_t j, Py_ssize_t a, const double* costs, Py_ssize_t count) noexcept nogil:
        """Take in the costs of neuron j, which holds state a, for its first `count` states."""
        cdef Py_ssize_t node = self.leaves + j // self.span
        while node and lower(&self.least[node, a, 0], costs, costs[a], count):
            node //= 2

    cdef void recount(self, Py_ssize_t j, Py_ssize_t a, const int32_t* state,
                      const double* costs) noexcept nogil:
        """Make the entries for state a true again, after neuron j has left it."""
        cdef Py_ssize_t b, first = j - j % self.span, node = self.leaves + j // self.span
        self.least[node, a, :] = INFINITY
        for j in range(first, min(first + self.span, self.n)):
            if state[j] == a:
                lower(&self.least[node, a, 0], costs + j * self.k, costs[j * self.k + a], self.k)
        while node > 1:
            node //= 2
            for b in range(self.k):
                self.least[node, a, b] = min(self.least[2 * node, a, b], self.least[2 * node + 1, a, b])

    cdef Py_ssize_t cheapest(self, Py_ssize_t a, Py_ssize_t b, const int32_t* state,
                             const double* costs) noexcept nogil:
        """The holder of a that moves to b most cheaply. There must be one, and the entries must be true."""
        cdef Py_ssize_t j, best = -1, node = 1
        while node < self.leaves:
            node = 2 * node + (self.least[2 * node + 1, a, b] < self.least[2 * node, a, b])
        cdef double change, least = INFINITY
        for j in range((node - self.leaves) * self.span, min((node - self.leaves + 1) * self.span, self.n)):
            change = costs[j * self.k + b] - costs[j * self.k + a] if state[j] == a else INFINITY
            if change < least:
                least, best = change, j
        return best


cdef inline bint lower(double* least, const double* costs, double here, Py_ssize_t count) noexcept nogil:
    """Return whether any entry fell."""
    cdef Py_ssize_t b, fell = 0
    for b in range(count):
        fell += costs[b] - here < least[b]
        least[b] = min(least[b], costs[b] - here)
    return fell > 0
