"""Give each neuron a state at least total cost, with bounds on the holders of each state.

This is a minimum-cost flow by successive shortest paths, on a graph whose nodes are the states. Prices
keep every neuron in its cheapest state throughout, so prices from a similar problem leave little to do.
"""
import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t


def transport(const double[:, ::1] costs, const int32_t[:, ::1] sizes, double[::1] prices):
    """The best states. Some choice of finite costs must meet `sizes`. `prices` is updated in place."""
    cdef Flow flow = Flow(costs, sizes, prices)
    while flow.advance():
        PyErr_CheckSignals()
    np.asarray(prices)[:] = np.asarray(flow.price)[:flow.k] - flow.price[flow.k]
    return flow.state.base


@cython.final
cdef class Flow:
    """Node k stands for the slack in the bounds: a path through it raises one quota and lowers another."""

    cdef const double[:, ::1] costs
    cdef const int32_t[:, ::1] sizes
    cdef Py_ssize_t n, k
    cdef int32_t[::1] state, after, before, first, quota, parent  # Each state's holders are a linked list.
    cdef int32_t[:, ::1] mover  # [a, b]: the holder of a that moves to b most cheaply, or −1.
    cdef double[:, ::1] arc     # What that move costs.
    cdef int64_t[::1] excess
    cdef double[::1] price, distance
    cdef uint8_t[::1] done

    def __init__(self, const double[:, ::1] costs, const int32_t[:, ::1] sizes, const double[::1] prices):
        cdef Py_ssize_t i, m, best, n = costs.shape[0], k = costs.shape[1]
        self.costs, self.sizes, self.n, self.k = costs, sizes, n, k
        self.state = np.empty(n, np.int32)
        self.after, self.before = np.empty((2, n), np.int32)
        self.first, self.quota, self.parent = np.full((3, k + 1), -1, np.int32)
        self.mover, self.arc = np.full((k, k), -1, np.int32), np.full((k, k), np.inf)
        self.excess, self.done = np.zeros(k + 1, np.int64), np.empty(k + 1, np.uint8)
        self.price, self.distance = np.append(prices, 0), np.empty(k + 1)
        with nogil:
            for i in range(n):
                best = 0
                for m in range(1, k):
                    best = m if costs[i, m] + prices[m] < costs[i, best] + prices[best] else best
                self.enter(i, best)
                self.excess[best] += 1
            self.excess[k] = -n
            for m in range(k):
                self.quota[m] = <int32_t>min(max(self.excess[m], sizes[m, 0]), sizes[m, 1])
                if prices[m] != 0:
                    self.quota[m] = sizes[m, <int>(prices[m] > 0)]
                self.excess[m] -= self.quota[m]
                self.excess[k] += self.quota[m]

    cdef bint advance(self):
        """Remove some of the excess. Return whether any may be left."""
        cdef Py_ssize_t node, paths = 0
        with nogil:
            for node in range(self.k + 1):
                while self.excess[node] > 0 and paths < 200:
                    self.send(node, self.nearest_lack(node))
                    paths += 1
        return paths > 0

    cdef inline double length(self, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
        if a == self.k:
            return 0 if self.quota[b] > self.sizes[b, 0] else INFINITY
        if b == self.k:
            return 0 if self.quota[a] < self.sizes[a, 1] else INFINITY
        return self.arc[a, b]

    cdef Py_ssize_t nearest_lack(self, Py_ssize_t a) noexcept nogil:
        """Dijkstra's search for a node that lacks holders. Then the prices rise on the way to it."""
        cdef Py_ssize_t b, nearest
        cdef double through
        self.distance[:], self.done[:] = INFINITY, False
        self.distance[a] = 0
        while self.excess[a] >= 0:
            self.done[a], nearest = True, -1
            for b in range(self.k + 1):
                if self.done[b]:
                    continue
                through = self.distance[a] + max(self.length(a, b) + (self.price[b] - self.price[a]), 0)
                if through < self.distance[b]:
                    self.distance[b], self.parent[b] = through, <int32_t>a
                if nearest < 0 or self.distance[b] < self.distance[nearest]:
                    nearest = b
            a = nearest
        for b in range(self.k + 1):
            self.price[b] += self.distance[a] - self.distance[b] if self.done[b] else 0
        return a

    cdef void send(self, Py_ssize_t origin, Py_ssize_t b) noexcept nogil:
        cdef Py_ssize_t a
        self.excess[origin] -= 1
        self.excess[b] += 1
        while b != origin:
            a = self.parent[b]
            if a == self.k:
                self.quota[b] -= 1
            elif b == self.k:
                self.quota[a] += 1
            else:
                self.move(self.mover[a, b], a, b)
            b = a

    cdef void move(self, Py_ssize_t i, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
        cdef Py_ssize_t m, j
        if self.before[i] < 0:
            self.first[a] = self.after[i]
        else:
            self.after[self.before[i]] = self.after[i]
        if self.after[i] >= 0:
            self.before[self.after[i]] = self.before[i]
        for m in range(self.k):
            if self.mover[a, m] == i and m != a:
                self.arc[a, m], self.mover[a, m], j = INFINITY, -1, self.first[a]
                while j >= 0:
                    self.offer(j, a, m)
                    j = self.after[j]
        self.enter(i, b)

    cdef inline void enter(self, Py_ssize_t i, Py_ssize_t a) noexcept nogil:
        cdef Py_ssize_t m
        self.state[i], self.after[i], self.before[i] = <int32_t>a, self.first[a], -1
        if self.first[a] >= 0:
            self.before[self.first[a]] = <int32_t>i
        self.first[a] = <int32_t>i
        for m in range(self.k):
            self.offer(i, a, m)

    cdef inline void offer(self, Py_ssize_t i, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
        if self.costs[i, b] - self.costs[i, a] < self.arc[a, b]:
            self.arc[a, b], self.mover[a, b] = self.costs[i, b] - self.costs[i, a], <int32_t>i
