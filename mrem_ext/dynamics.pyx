"""The paper's dynamics: runs of argmax updates, in every order."""
import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, fabs, isfinite
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from mrem_ext.net cimport TWO_STATES, Net, Row, View, energy_of, row_of, table_at
from mrem_ext.rng cimport below, shuffle
from mrem_ext.update cimport Choice, choose, fill_costs

ORDERS = ("sequence", "shuffled", "random", "synchronous")
STOPS = ("converged", "cycle", "max_steps")

cdef enum:
    SEQUENCE, SHUFFLED, RANDOM, SYNCHRONOUS

cdef enum:
    CONVERGED, CYCLE, MAX_STEPS

cdef enum:
    POLL_WORK = 10_000_000  # Entries read between looks at Ctrl-C: about 10 ms.
    TRACE_CHUNK = 4096


cdef void randomise(const Net* net, uint64_t* rng, int32_t* state) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(net.n):
        state[i] = below(rng, net.counts[i])
        while net.unary[i * net.k + state[i]] == INFINITY:
            state[i] = below(rng, net.counts[i])


def random_state(View view, uint64_t seed):
    """Give each neuron one of its permitted states, uniformly."""
    codes = np.empty(view.net.n, np.int32)
    cdef int32_t[::1] state = codes
    if view.net.n:
        with nogil:
            randomise(&view.net, &seed, &state[0])
    return codes


@cython.final
cdef class Runner:
    """The settings and work arrays of runs on a network of one neuron or more. One thread at a time.

    `scores` is the form that picks moves: `view` itself, except under the simplified rule.
    """

    cdef View view, scores
    cdef int order
    cdef bint adjacent, tracing, cached
    cdef int64_t max_steps, steps, last_change, work, filled
    cdef double energy
    cdef uint64_t rng
    cdef int32_t* state
    cdef const int32_t[::1] sequence
    cdef int32_t[::1] picks, landmark, previous
    cdef int64_t[::1] offered
    cdef double[::1] slack, cost, chunk
    cdef list chunks
    cdef object cancelled

    def __init__(self, View view, View scores, int order, const int32_t[::1] sequence, bint adjacent,
                 int64_t max_steps, bint tracing, cancelled=None):
        cdef Py_ssize_t n = view.net.n
        self.view, self.scores, self.order, self.sequence = view, scores, order, sequence
        self.adjacent, self.max_steps, self.tracing, self.cancelled = adjacent, max_steps, tracing, cancelled
        self.cached = scores is view
        self.picks = np.empty(sequence.shape[0], np.int32)
        self.landmark = np.empty(n, np.int32)
        self.previous = np.empty(n, np.int32)
        self.offered = np.empty(n, np.int64)
        self.slack = np.empty(n)
        self.cost = np.empty(view.net.k)
        self.chunk = np.empty(TRACE_CHUNK if tracing else 0)

    def run(self, int32_t[:, ::1] states, bint random_start, const uint64_t[::1] seeds):
        """Run each row of `states` in place. Return energies, steps, last changes, stops and traces."""
        cdef Py_ssize_t r, count = states.shape[0]
        results = np.empty(count), np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int8)
        cdef double[::1] energy = results[0]
        cdef int64_t[::1] steps = results[1], last_change = results[2]
        cdef int8_t[::1] stop = results[3]
        traces = []
        self.chunks = []
        with nogil:
            for r in range(count):
                self.state, self.rng = &states[r, 0], seeds[r]
                if random_start:
                    randomise(&self.view.net, &self.rng, self.state)
                stop[r] = self.run_one()
                energy[r] = energy_of(&self.view.net, self.state)
                steps[r], last_change[r] = self.steps, self.last_change
                if self.tracing:
                    with gil:
                        self.flush()
                        traces.append(np.concatenate(self.chunks))
                        self.chunks = []
        return (*results, traces)

    def descend(self, int32_t[::1] state):
        """Run one state in place, and say whether it changed."""
        with nogil:
            self.state = &state[0]
            self.run_one()
        return self.last_change > 0

    cdef int run_one(self) except -1 nogil:
        cdef Py_ssize_t i, n = self.view.net.n
        self.steps = self.last_change = 0
        for i in range(n):
            self.slack[i], self.offered[i] = -INFINITY, -1
        memcpy(&self.landmark[0], self.state, n * sizeof(int32_t))
        if self.tracing:
            self.energy = energy_of(&self.view.net, self.state)
            self.record()
        cdef int stop = self.run_together() if self.order == SYNCHRONOUS else self.run_in_turn()
        if stop != CONVERGED:
            for i in range(n):
                if self.decide(i).state != self.state[i]:
                    return stop
        return CONVERGED

    cdef int run_in_turn(self) except -1 nogil:
        """Update one neuron a step, until all have been offered a move since the last change."""
        cdef Py_ssize_t p, i, quiet = 0, n = self.view.net.n, length = self.picks.shape[0]
        cdef int32_t* picks = &self.picks[0]
        cdef int64_t laps = 0
        cdef Choice choice
        memcpy(picks, &self.sequence[0], length * sizeof(int32_t))
        while True:
            if self.order == SHUFFLED:
                shuffle(&self.rng, picks, length)
            elif self.order == RANDOM:
                for p in range(length):
                    picks[p] = below(&self.rng, n)
            for p in range(length):
                if self.steps == self.max_steps:
                    return MAX_STEPS
                self.steps += 1
                i = picks[p]
                choice = self.decide(i)
                if choice.state != self.state[i]:
                    self.move(i, choice)
                    quiet = 0
                else:
                    quiet += self.offered[i] != self.last_change
                    self.offered[i] = self.last_change
                if self.tracing:
                    self.record()
                if quiet == n:
                    return CONVERGED
                self.poll()
            laps += 1
            if self.order == SEQUENCE and (self.steps - self.last_change >= length or self.repeats(laps)):
                return CYCLE

    cdef int run_together(self) except -1 nogil:
        """Update all neurons from the old state. The moves apply one by one, so that their ΔE add."""
        cdef Py_ssize_t i, n = self.view.net.n
        cdef bint returned
        while self.steps < self.max_steps:
            self.steps += 1
            for i in range(n):
                self.picks[i] = self.decide(i).state
                self.poll()
            returned = self.steps > 1 and memcmp(&self.picks[0], &self.previous[0], n * sizeof(int32_t)) == 0
            memcpy(&self.previous[0], self.state, n * sizeof(int32_t))
            for i in range(n):
                if self.picks[i] != self.state[i]:
                    self.move(i, Choice(self.picks[i], 0, -INFINITY))
            if self.tracing:
                self.record()
            if self.last_change < self.steps:
                return CONVERGED
            if returned or self.repeats(self.steps):
                return CYCLE
        return MAX_STEPS

    cdef inline bint repeats(self, int64_t laps) noexcept nogil:
        """Brent's cycle test: compare with the state at the last lap whose number was a power of two."""
        cdef size_t size = self.view.net.n * sizeof(int32_t)
        if memcmp(&self.landmark[0], self.state, size) == 0:
            return True
        if laps & (laps - 1) == 0:
            memcpy(&self.landmark[0], self.state, size)
        return False

    cdef inline Choice decide(self, Py_ssize_t i) noexcept nogil:
        """The neuron's choice. slack[i] never exceeds its true lead, so a neuron with slack stays."""
        self.work += 1
        if self.slack[i] >= 0:
            return Choice(self.state[i], 0, 0)
        cdef const Net* net = &self.scores.net
        cdef Choice choice = choose(net, self.state, i, self.adjacent, &self.cost[0])
        self.work += (net.indptr[i + 1] - net.indptr[i] + 1) * net.k
        if self.cached and choice.state == self.state[i]:
            self.slack[i] = choice.slack
        return choice

    cdef inline void move(self, Py_ssize_t i, Choice choice) noexcept nogil:
        cdef const Net* net = &self.view.net
        cdef int32_t* state = self.state
        cdef double* slack = &self.slack[0]
        cdef Row row = row_of(net, i)
        cdef Py_ssize_t e, j
        cdef double shift
        if self.tracing:
            if not self.cached or self.order == SYNCHRONOUS:
                fill_costs(net, state, i, &self.cost[0])
                choice.change = self.cost[choice.state] - self.cost[state[i]]
            self.energy += choice.change
        state[i] = choice.state
        self.last_change = self.steps
        if self.tracing and not (isfinite(self.energy) and fabs(choice.change) <= 1e3 * fabs(self.energy)):
            self.energy = energy_of(net, state)  # The sum has lost its digits, or has left a forbidden pair.
        if not self.cached:
            return
        # The margins of 1e-12 keep rounding on the safe side.
        slack[i] = -INFINITY if self.adjacent else choice.slack
        if net.kind == TWO_STATES:
            for e in range(row.length):
                j = row.neighbours[e]
                shift = row.weights[e] * table_at(&row, e).coupling * (2 * (state[j] ^ choice.state) - 1)
                slack[j] += shift - 1e-12 * fabs(shift)
        else:
            for e in range(row.length):
                slack[row.neighbours[e]] -= (2 + 1e-12) * fabs(row.weights[e]) * table_at(&row, e).spread

    cdef inline int record(self) except -1 nogil:
        self.chunk[self.filled] = self.energy
        self.filled += 1
        if self.filled == TRACE_CHUNK:
            with gil:
                self.flush()
        return 0

    cdef flush(self):
        self.chunks.append(np.array(self.chunk[:self.filled]))
        self.filled = 0

    cdef inline int poll(self) except -1 nogil:
        if self.work > POLL_WORK:
            self.work = 0
            with gil:
                PyErr_CheckSignals()
                if self.cancelled:  # Only the main thread sees signals; it tells the others this way.
                    raise KeyboardInterrupt
        return 0
