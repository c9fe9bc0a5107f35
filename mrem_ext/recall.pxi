# Recall from an associative memory. The weights are never formed: a neuron's scores follow from the
# overlaps of the state with the patterns.

cdef enum:
    ABSENT = -1  # The code of an unknown entry, which has no effect on the others.


def agreements(const int16_t[:, ::1] first, const int16_t[:, ::1] second):
    """For each column of `first` and each of `second`, in how many rows they are equal."""
    cdef int32_t[:, ::1] counts = np.zeros((first.shape[1], second.shape[1]), np.int32)
    cdef Py_ssize_t i, a, b, width = second.shape[1]
    cdef const int16_t* theirs
    cdef int32_t* row
    cdef int16_t code
    with nogil:
        for i in range(first.shape[0] if width else 0):
            for a in range(first.shape[1]):
                code, row, theirs = first[i, a], &counts[a, 0], &second[i, 0]
                for b in range(width):
                    row[b] += code == theirs[b]
    return counts.base


cdef class Recall(Walk):
    """`stored[i, μ]` is neuron i's code in pattern μ. A subclass supplies `load`, `decide` and `move`."""

    cdef const int16_t[:, ::1] stored
    cdef double[::1] score
    cdef Py_ssize_t p, k

    def __init__(self, const int16_t[:, ::1] stored, Py_ssize_t k, order, cancelled):
        Walk.__init__(self, stored.shape[0], order, cancelled)
        self.stored, self.p, self.k, self.score = stored, stored.shape[1], k, np.empty(k)

    cdef void load(self) noexcept nogil:
        """Compute the overlaps of `state`."""

    cdef inline int32_t best(self, int32_t old, double tolerance) noexcept nogil:
        cdef int32_t m, best = max(old, 0)
        for m in range(<int32_t>self.k):
            if self.score[m] > self.score[best] + tolerance:
                best = m
        return best

    def run(self, int32_t[:, ::1] states, const uint8_t[:, ::1] fixed, const uint64_t[::1] seeds):
        """Run each row of `states` in place."""
        cdef Py_ssize_t r, i
        with nogil:
            for r in range(states.shape[0]):
                self.state, self.rng = &states[r, 0], seeds[r]
                for i in range(self.n):
                    self.lead[i] = 0 if fixed[r, i] else -1
                self.load()
                self.walk()

    def guess(self, int32_t[::1] state):
        """Give each absent entry its best state under the others, in place."""
        cdef Py_ssize_t i
        with nogil:
            self.state = &state[0]
            self.load()
            for i in range(self.n):
                if state[i] == ABSENT:
                    state[i] = self.decide(i)


@cython.final
cdef class HebbRecall(Recall):
    """Up to a constant, state m scores Σ_μ Σ_{j≠i, s_j=m} g(x_i, x_j), with g = 1 if equal and else −1."""

    cdef int32_t[:, :, ::1] meetings  # [m, μ, a]: neurons in state m that have code a in pattern μ.
    cdef int32_t[::1] holders         # Of each state.

    def __init__(self, stored, k, order, cancelled):
        Recall.__init__(self, stored, k, order, cancelled)
        self.meetings, self.holders = np.empty((k, self.p, k), np.int32), np.empty(k, np.int32)

    cdef void load(self) noexcept nogil:
        cdef Py_ssize_t i
        memset(&self.meetings[0, 0, 0], 0, self.k * self.p * self.k * sizeof(int32_t))
        self.holders[:] = 0
        for i in range(self.n):
            if self.state[i] != ABSENT:
                self.count(i, 1)

    cdef inline void count(self, Py_ssize_t i, int32_t sign) noexcept nogil:
        cdef int32_t* meetings = &self.meetings[self.state[i], 0, 0]
        cdef const int16_t* codes = &self.stored[i, 0]
        cdef Py_ssize_t mu, k = self.k
        self.holders[self.state[i]] += sign
        for mu in range(self.p):
            meetings[mu * k + codes[mu]] += sign

    cdef int32_t decide(self, Py_ssize_t i) noexcept nogil:
        cdef const int16_t* codes = &self.stored[i, 0]
        cdef const int32_t* meetings
        cdef Py_ssize_t m, mu, k = self.k
        cdef int64_t total
        for m in range(k):
            meetings, total = &self.meetings[m, 0, 0], 0
            for mu in range(self.p):
                total += meetings[mu * k + codes[mu]]
            self.score[m] = 2 * total - self.p * (self.holders[m] + (m == self.state[i]))
        self.work += self.p * k
        return self.best(self.state[i], 0)

    cdef void move(self, Py_ssize_t i, int32_t new) noexcept nogil:
        self.count(i, -1)
        self.state[i] = new
        self.count(i, 1)


@cython.final
cdef class ProjectionRecall(Recall):
    """The state's projection on the patterns is Σ_μ share[μ]·pattern μ, with share = inverse·overlaps.

    State m scores the shares of the patterns that give the neuron m, less the neuron's own part in them.
    `reach` bounds the effect of that part. The patterns are padded to a multiple of LANES, with code 0
    and zeros in `inverse`.
    """

    cdef const double[:, ::1] inverse
    cdef double[::1] share, rest, centre
    cdef int32_t[::1] tally
    cdef double reach, tolerance
    cdef Py_ssize_t lifted  # The neuron whose own part `rest` lacks, or −1.

    def __init__(self, stored, k, order, cancelled, inverse, double reach, double tolerance):
        Recall.__init__(self, stored, k, order, cancelled)
        self.inverse, self.reach, self.tolerance = inverse, reach, tolerance
        self.centre = inverse.sum(axis=0) / k
        self.share, self.rest, self.tally = np.empty(self.p), np.empty(self.p), np.empty(self.p, np.int32)

    cdef void load(self) noexcept nogil:
        cdef int32_t* tally = &self.tally[0]
        cdef const int16_t* codes
        cdef Py_ssize_t i, mu, p = self.p, present = 0
        cdef int16_t code
        self.tally[:], self.share[:], self.lifted = 0, 0, -1
        for i in range(self.n):
            code, codes = <int16_t>self.state[i], &self.stored[i, 0]
            present += code != ABSENT
            for mu in range(p):
                tally[mu] += codes[mu] == code
        for mu in range(p):
            add_scaled(&self.share[0], &self.inverse[mu, 0], tally[mu] - <double>present / self.k, p)

    cdef int32_t decide(self, Py_ssize_t i) noexcept nogil:
        cdef const int16_t* codes = &self.stored[i, 0]
        cdef Py_ssize_t mu
        self.work += self.p
        cdef int32_t old = self.state[i]
        if old != ABSENT and least_margin(codes, old, &self.share[0], self.p) > self.reach:
            return old
        self.lift(i)
        self.score[:] = 0
        for mu in range(self.p):
            self.score[codes[mu]] += self.rest[mu]
        return self.best(old, self.tolerance)

    cdef void move(self, Py_ssize_t i, int32_t new) noexcept nogil:
        if self.lifted != i:
            self.lift(i)
        self.state[i], self.lifted = new, -1
        self.shift(&self.share[0], &self.rest[0], i, 1)

    cdef inline void lift(self, Py_ssize_t i) noexcept nogil:
        self.lifted = i
        if self.state[i] == ABSENT:
            memcpy(&self.rest[0], &self.share[0], self.p * sizeof(double))
        else:
            self.shift(&self.rest[0], &self.share[0], i, -1)

    cdef void shift(self, double* out, const double* shares, Py_ssize_t i, double sign) noexcept nogil:
        """Add a neuron's part to the shares, or take it off."""
        cdef const double* inverse = &self.inverse[0, 0]
        cdef int32_t* alike = &self.tally[0]
        cdef double[LANES] part
        cdef Py_ssize_t mu, block, lane, count = 0, p = self.p
        for mu in range(p):  # Listing them first spares a branch that cannot be predicted.
            alike[count] = <int32_t>(mu * p)
            count += self.stored[i, mu] == self.state[i]
        for block in range(p // LANES):
            for lane in range(LANES):
                part[lane] = -self.centre[block * LANES + lane]
            for mu in range(count):
                for lane in range(LANES):
                    part[lane] += (inverse + alike[mu] + block * LANES)[lane]
            for lane in range(LANES):
                out[block * LANES + lane] = shares[block * LANES + lane] + sign * part[lane]
        self.work += count * p + self.k


cdef inline double least_margin(const int16_t* codes, int32_t own, const double* share,
                                Py_ssize_t p) noexcept nogil:
    """The own state's score, less the most that another could have."""
    cdef double[LANES] sums
    cdef double value, against, total = 0
    cdef Py_ssize_t block, lane
    for lane in range(LANES):
        sums[lane] = 0
    for block in range(p // LANES):
        for lane in range(LANES):
            value = share[block * LANES + lane]
            against = -value if value > 0 else 0
            sums[lane] += value if <int64_t>codes[block * LANES + lane] == <int64_t>own else against
    for lane in range(LANES):
        total += sums[lane]
    return total
