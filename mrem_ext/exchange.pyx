"""The paper's dynamics under `sizes`: a move that would break a bound becomes an exchange of two states."""
import numpy as np

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, uint8_t

from mrem_ext.dynamics cimport Runner
from mrem_ext.net cimport Net, Row, View, costs_at, row_of
from mrem_ext.scramble cimport Scrambler
from mrem_ext.update cimport beats, fill_costs, move_costs, swap_correction


cdef struct Exchange:
    int32_t state, partner  # The partner of a plain move is −1.
    double change, error    # Of the energy, and a bound on its rounding.


@cython.final
cdef class Exchanger(Runner):
    """With `estimated`, cached costs rule most partners out. That needs finite, mirrored tables."""

    cdef Scrambler scrambler
    cdef bint estimated
    cdef int32_t[::1] holders
    cdef uint8_t[::1] blocked     # By state: whether the neuron in hand could take it only by an exchange.
    cdef double[:, ::1] costs     # [neuron, state]
    cdef double[:, ::1] cheapest  # [b, a]: no holder of b can move to a for less.
    cdef double[::1] shared       # By neuron: the correction for its pairs with the neuron in hand.
    cdef Exchange best

    def __init__(self, View view, View scores, Scrambler scrambler, bint finite, order, bint adjacent,
                 bint tracing, cancelled=None):
        Runner.__init__(self, view, scores, None, order, adjacent, tracing, cancelled)
        cdef Py_ssize_t n = view.net.n, k = view.net.k
        self.scrambler, self.estimated, self.cached = scrambler, finite and scores is view, False
        self.holders, self.blocked, self.shared = np.empty(k, np.int32), np.empty(k, np.uint8), np.zeros(n)
        self.costs = np.full((n * self.estimated, k), np.inf)
        self.cheapest = np.empty((k * self.estimated, k))

    cdef void draw_state(self) noexcept nogil:
        self.scrambler.draw(&self.rng, self.state)

    cdef int run_one(self) except -1 nogil:
        cdef Py_ssize_t i
        self.holders[:] = 0
        self.cheapest[:, :] = INFINITY
        for i in range(self.n):
            self.holders[self.state[i]] += 1
            if self.estimated:
                fill_costs(&self.view.net, self.state, i, &self.costs[i, 0])
                self.offer(i)
        return Runner.run_one(self)

    cdef inline void offer(self, Py_ssize_t j) noexcept nogil:
        cdef const double* costs = &self.costs[j, 0]
        cdef double* cheapest = &self.cheapest[self.state[j], 0]
        cdef double here = costs[self.state[j]]
        cdef Py_ssize_t m
        for m in range(self.view.net.counts[j]):
            cheapest[m] = min(cheapest[m], costs[m] - here)

    cdef int32_t decide(self, Py_ssize_t i) noexcept nogil:
        cdef const Net* net = &self.scores.net
        cdef double* cost = &self.cost[0]
        cdef double size = fill_costs(net, self.state, i, cost)
        cdef int32_t m, a = self.state[i], best = a
        cdef bint may_leave = self.holders[a] > net.sizes[2 * a], any_blocked = False
        for m in range(<int32_t>net.k):
            self.blocked[m] = False
            if m == a or net.unary[i * net.k + m] == INFINITY or (self.adjacent and max(m - a, a - m) > 1):
                continue
            if not may_leave or self.holders[m] == net.sizes[2 * m + 1]:
                self.blocked[m] = any_blocked = True
            elif beats(net, self.state, i, cost, size, m, best):
                best = m
        self.best = Exchange(best, -1, cost[best] - cost[a] if best != a else 0, 0)
        self.work += (net.indptr[i + 1] - net.indptr[i] + 1) * net.k
        if any_blocked and self.estimated:
            self.try_likely_partners(i, 4 * DBL_EPSILON * (size + fabs(net.unary[i * net.k + a])))
        elif any_blocked:
            for m in range(<int32_t>net.n):
                if self.is_partner(i, m):
                    self.try_partner(i, m)
        return self.best.state

    cdef inline bint is_partner(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef const Net* net = &self.view.net
        return self.blocked[self.state[j]] and net.unary[j * net.k + self.state[i]] < INFINITY

    cdef void try_likely_partners(self, Py_ssize_t i, double noise) noexcept nogil:
        cdef Row row = row_of(&self.view.net, i)
        cdef Py_ssize_t e, j, b, a = self.state[i]
        cdef bint strangers = False  # Whether a neuron that is no neighbour might do.
        for e in range(row.length):
            if self.is_partner(i, row.neighbours[e]):
                self.shared[row.neighbours[e]] += swap_correction(&row, e, a, self.state[row.neighbours[e]])
        for b in range(self.view.net.k):
            if self.blocked[b] and self.cost[b] - self.cost[a] + self.cheapest[b, a] < -noise:
                strangers = True
        if strangers:
            self.cheapest[:, a] = INFINITY
            for j in range(self.n):
                b = self.state[j]
                self.cheapest[b, a] = min(self.cheapest[b, a], self.costs[j, a] - self.costs[j, b])
                self.try_if_likely(i, j, noise)
            self.work += 4 * self.n
        for e in range(0 if strangers else row.length):
            self.try_if_likely(i, row.neighbours[e], noise)
        for e in range(row.length):
            self.shared[row.neighbours[e]] = 0

    cdef inline void try_if_likely(self, Py_ssize_t i, Py_ssize_t j, double noise) noexcept nogil:
        cdef int32_t a = self.state[i], b = self.state[j]
        cdef double estimate = (self.cost[b] - self.cost[a]) + (self.costs[j, a] - self.costs[j, b])
        cdef double margin = 1000 * noise - 1e-12 * self.best.change
        if b >= self.best.state:  # The first state wins a tie.
            margin = -noise
        if estimate + self.shared[j] < min(self.best.change + margin, -noise) and self.blocked[b]:
            self.try_partner(i, j)

    cdef void try_partner(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        """Sum an exchange's terms afresh, and keep it if it is the best."""
        cdef Exchange trial = Exchange(self.state[j], <int32_t>j, 0, 0)
        self.add_side(i, j, &trial)
        self.add_side(j, i, &trial)
        if not trial.change < -trial.error:
            return
        cdef double error = trial.error + self.best.error
        if trial.change < self.best.change - error or (
                trial.change <= self.best.change + error and trial.state < self.best.state):
            self.best = trial

    cdef inline void add_side(self, Py_ssize_t i, Py_ssize_t j, Exchange* trial) noexcept nogil:
        """The terms of neuron i as it takes j's state. Their own pair counts half from each side."""
        cdef const Net* net = &self.scores.net
        cdef Row row = row_of(net, i)
        cdef int32_t a = self.state[i], b = self.state[j]
        cdef double old = net.unary[i * net.k + a], new = net.unary[i * net.k + b]
        cdef double weight, size = fabs(old) + fabs(new)
        cdef Py_ssize_t e, other
        trial.change += new - old
        for e in range(row.length):
            other, weight = row.neighbours[e], row.weights[e]
            old = costs_at(&row, e, self.state[other])[a]
            new = costs_at(&row, e, a if other == j else self.state[other])[b]
            if old != new:
                trial.change += (weight / 2 if other == j else weight) * (new - old)
                size += fabs(weight) * (fabs(old) + fabs(new)) if old < INFINITY else 0
            elif new == INFINITY:  # Nothing is gained until every forbidden pair of the two is gone.
                trial.change = INFINITY
        trial.error += (row.length + 4) * DBL_EPSILON * size
        self.work += row.length

    cdef void move(self, Py_ssize_t i, int32_t new) noexcept nogil:
        cdef int32_t old = self.state[i]
        self.move_one(i, new)
        if self.best.partner >= 0:
            self.move_one(self.best.partner, old)

    cdef void move_one(self, Py_ssize_t i, int32_t new) noexcept nogil:
        cdef int32_t old = self.state[i]
        cdef Row row = row_of(&self.view.net, i)
        cdef Py_ssize_t e
        self.holders[old] -= 1
        self.holders[new] += 1
        Runner.move(self, i, new)
        if self.estimated:
            move_costs(&self.view.net, &self.costs[0, 0], i, old, new)
            self.offer(i)
            for e in range(row.length):
                self.offer(row.neighbours[e])
