"""The paper's dynamics: runs of argmax updates, in every order."""
import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, fabs, isfinite
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memcpy

from mrem_ext.fields cimport Fields, shift_fields, start_fields
from mrem_ext.net cimport Net, Row, View, energy_of, row_of, table_at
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

    Most offers are refused, so each neuron has a running `lead` that spares it a look at its row. With
    `fields` it is the neuron's field. Without, it is a lower bound on the cost of its cheapest move.
    """

    cdef View view, scores
    cdef Fields fields
    cdef int order
    cdef bint adjacent, tracing, cached
    cdef int64_t max_steps, steps, last_change, work, filled
    cdef double energy
    cdef uint64_t rng
    cdef int32_t* state
    cdef const int32_t[::1] sequence
    cdef int32_t[::1] picks, landmark, previous
    cdef double[::1] lead, cost, chunk
    cdef list chunks
    cdef object cancelled

    def __init__(self, View view, View scores, Fields fields, int order, const int32_t[::1] sequence,
                 bint adjacent, int64_t max_steps, bint tracing, cancelled=None):
        cdef Py_ssize_t n = view.net.n
        self.view, self.scores, self.order, self.sequence = view, scores, order, sequence
        self.adjacent, self.max_steps, self.tracing, self.cancelled = adjacent, max_steps, tracing, cancelled
        self.fields, self.cached = fields, scores is view
        self.picks = np.empty(sequence.shape[0], np.int32)
        self.landmark = np.empty(n, np.int32)
        self.previous = np.empty(n, np.int32)
        self.lead = np.empty(n)
        self.cost = np.empty(view.net.k)
        self.chunk = np.empty(TRACE_CHUNK if tracing else 0)

    def run(self, int32_t[:, ::1] states, bint random_start, const uint64_t[::1] seeds):
        """Run each row of `states` in place. Return energies, steps, last changes, stops and traces."""
        cdef Py_ssize_t r, count = states.shape[0]
        results = [np.empty(count, dtype) for dtype in (np.float64, np.int64, np.int64, np.int8)]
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
                energy[r] = self.final_energy()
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
        cdef const Net* net = &self.view.net
        self.steps = self.last_change = 0
        if self.fields is None:
            self.lead[:] = -INFINITY
        else:
            start_fields(net, &self.fields.base[0], self.state, &self.lead[0], &self.previous[0])
        memcpy(&self.landmark[0], self.state, net.n * sizeof(int32_t))
        if self.tracing:
            self.energy = energy_of(net, self.state)
            self.record()
        return self.run_together() if self.order == SYNCHRONOUS else self.run_in_turn()

    cdef double final_energy(self) noexcept nogil:
        if self.fields is None or not self.fields.exact:
            return energy_of(&self.view.net, self.state)
        cdef double twice = 0
        cdef Py_ssize_t i
        for i in range(self.view.net.n):
            twice += self.state[i] * (self.fields.base[i] + self.lead[i])
        return self.fields.origin + twice / 2

    cdef int run_in_turn(self) except -1 nogil:
        """Update one neuron a step, in laps, until a lap ends where no neuron can move."""
        cdef Py_ssize_t p, length = self.picks.shape[0]
        cdef int32_t* picks = &self.picks[0]
        cdef int64_t laps = 0
        memcpy(picks, &self.sequence[0], length * sizeof(int32_t))
        while True:
            if self.order == SHUFFLED:
                shuffle(&self.rng, picks, length)
            elif self.order == RANDOM:
                for p in range(length):
                    picks[p] = below(&self.rng, self.view.net.n)
            self.lap(picks, min(length, self.max_steps - self.steps))
            laps += 1
            if self.settled():
                return CONVERGED
            if self.steps == self.max_steps:
                return MAX_STEPS
            if self.order == SEQUENCE and (self.steps - self.last_change >= length or self.repeats(laps)):
                return CYCLE

    cdef inline int lap(self, const int32_t* picks, Py_ssize_t count) except -1 nogil:
        cdef Py_ssize_t p
        cdef int64_t before = self.steps
        cdef Choice choice
        for p in range(count):
            if not self.stays(picks[p]):
                choice = self.decide(picks[p])
                if choice.state != self.state[picks[p]]:
                    self.last_change = before + p + 1
                    self.move(picks[p], choice)
                self.poll()
            if self.tracing:
                self.record()
        self.steps, self.work = before + count, self.work + count
        return self.poll()

    cdef int settled(self) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(self.view.net.n):
            if not self.stays(i):
                if self.decide(i).state != self.state[i]:
                    return False
                self.poll()
        return True

    cdef int run_together(self) except -1 nogil:
        """Update all neurons from the old state. The moves apply one by one, so that their ΔE add."""
        cdef Py_ssize_t i, n = self.view.net.n
        cdef bint returned
        while self.steps < self.max_steps:
            self.steps += 1
            for i in range(n):
                self.picks[i] = self.state[i] if self.stays(i) else self.decide(i).state
                self.poll()
            returned = self.steps > 1 and memcmp(&self.picks[0], &self.previous[0], n * sizeof(int32_t)) == 0
            memcpy(&self.previous[0], self.state, n * sizeof(int32_t))
            for i in range(n):
                if self.picks[i] != self.state[i]:
                    self.last_change = self.steps
                    self.move(i, Choice(self.picks[i], 0, -INFINITY))
            self.work += n
            if self.tracing:
                self.record()
            if self.last_change < self.steps:
                return CONVERGED
            if returned or self.repeats(self.steps):
                return CYCLE
        return CONVERGED if self.settled() else MAX_STEPS

    cdef inline bint repeats(self, int64_t laps) noexcept nogil:
        """Brent's cycle test: compare with the state at the last lap whose number was a power of two."""
        cdef size_t size = self.view.net.n * sizeof(int32_t)
        if memcmp(&self.landmark[0], self.state, size) == 0:
            return True
        if laps & (laps - 1) == 0:
            memcpy(&self.landmark[0], self.state, size)
        return False

    cdef inline bint stays(self, Py_ssize_t i) noexcept nogil:
        """Whether the neuron's lead shows that it cannot gain."""
        if self.fields is None:
            return self.lead[i] >= 0
        return self.lead[i] * (1 - 2 * self.state[i]) >= (0 if self.fields.exact else self.fields.doubt[i])

    cdef inline Choice decide(self, Py_ssize_t i) noexcept nogil:
        cdef const Net* net = &self.scores.net
        self.work += (net.indptr[i + 1] - net.indptr[i] + 1) * net.k
        cdef double change = self.lead[i] * (1 - 2 * self.state[i])
        if self.fields is not None and (self.fields.exact or change < -self.fields.doubt[i]):
            return Choice(1 - self.state[i], change, 0)
        cdef Choice choice = choose(net, self.state, i, self.adjacent, &self.cost[0])
        if self.cached and self.fields is None and choice.state == self.state[i]:
            self.lead[i] = choice.slack
        return choice

    cdef inline void move(self, Py_ssize_t i, Choice choice) noexcept nogil:
        cdef const Net* net = &self.view.net
        cdef double* lead = &self.lead[0]
        cdef Py_ssize_t e
        cdef Row row
        if self.tracing:
            self.book(i, choice)
        self.state[i] = choice.state
        if self.fields is not None:
            shift_fields(net, lead, i, 2 * choice.state - 1)
        elif self.cached:
            row, lead[i] = row_of(net, i), -INFINITY if self.adjacent else choice.slack
            for e in range(row.length):  # The 1e-12 keeps rounding on the safe side.
                lead[row.neighbours[e]] -= (2 + 1e-12) * fabs(row.weights[e]) * table_at(&row, e).spread

    cdef void book(self, Py_ssize_t i, Choice choice) noexcept nogil:
        """Add a move's ΔE, by the full score, to the running energy."""
        cdef const Net* net = &self.view.net
        if not self.cached or self.order == SYNCHRONOUS:
            fill_costs(net, self.state, i, &self.cost[0])
            choice.change = self.cost[choice.state] - self.cost[self.state[i]]
        self.energy += choice.change
        if not (isfinite(self.energy) and fabs(choice.change) <= 1e3 * fabs(self.energy)):
            self.state[i] = choice.state  # The sum has lost its digits, or has left a forbidden pair.
            self.energy = energy_of(net, self.state)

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
