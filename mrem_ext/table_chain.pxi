# One noisy chain on any network, with every state's cost cached for each neuron.

cdef class TableChain(Chain):
    """A chain on a view whose tables are finite. `source` is that view and each neuron's heat."""

    cdef const Net* net
    cdef const double[::1] heat
    cdef double[:, ::1] cost
    cdef int32_t[::1] state

    def __init__(self, tuple source, uint64_t seed):
        cdef View view = source[0]
        self.source, self.net, self.heat, self.rng = source, &view.net, source[1], seed
        self.cost = np.full((view.net.n, view.net.k), np.inf)
        self.state = np.zeros(view.net.n, np.int32)

    cdef int64_t step(self, float temperature) noexcept nogil:
        cdef Py_ssize_t i, new
        cdef int64_t moves = 0
        for i in range(self.net.n):
            new = noisy_argmin(&self.cost[i, 0], self.net.counts[i], self.state[i],
                               temperature * self.heat[i], &self.rng)
            if new != self.state[i]:
                move_costs(self.net, &self.cost[0, 0], i, self.state[i], new)
                self.state[i] = <int32_t>new
                moves += 1
        return moves

    def load(self, const int32_t[::1] codes):
        """Take a state. The costs are summed afresh, which also clears their drift."""
        cdef Py_ssize_t i
        with nogil:
            self.state[:] = codes
            for i in range(self.net.n):
                fill_costs(self.net, &codes[0], i, &self.cost[i, 0])

    def codes(self):
        return np.array(self.state)

    def gaps(self):
        """The cost of each neuron's cheapest move, over its heat."""
        cdef double[::1] gaps = np.zeros(self.net.n)
        cdef Py_ssize_t i, m
        cdef double rival
        for i in range(self.net.n):
            rival = INFINITY
            for m in range(self.net.counts[i]):
                rival = min(rival, INFINITY if m == self.state[i] else self.cost[i, m])
            if self.heat[i] > 0:
                gaps[i] = (rival - self.cost[i, self.state[i]]) / self.heat[i]
        return gaps.base


cdef inline Py_ssize_t noisy_argmin(double* cost, Py_ssize_t count, Py_ssize_t old, double temperature,
                                    uint64_t* rng) noexcept nogil:
    """The cheapest state, with noise taken off the cost of all but the old one."""
    cdef double here = cost[old], least = here, value
    cdef Py_ssize_t m, width, best = old, first = 0
    cdef const float* noise
    cdef int64_t better
    while first < count:
        noise, width, better = draw_noise(rng), min(count - first, <Py_ssize_t>BLOCK), 0
        for m in range(width):  # Counting vectorises, and most offers are refused.
            better += (cost[first + m] - temperature * noise[m] < least) & (first + m != old)
        if better:
            for m in range(width):
                value = cost[first + m] - temperature * noise[m]
                if value < least and first + m != old:
                    least, best = value, first + m
        first += BLOCK
    return best
