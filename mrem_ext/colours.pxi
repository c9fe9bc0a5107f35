# Graph colouring: tabu search on the conflicts of k colours (Hertz and de Werra, 1987), and the crossover
# of colour classes (Galinier and Hao, 1999).

cdef enum:
    WINDOW = 64  # Nodes in conflict that one step looks at.


@cython.final
cdef class TabuColouring:
    """Every entry of the view is an edge."""

    cdef const Net* net
    cdef View view
    cdef Py_ssize_t k, width, count
    cdef int32_t[:, ::1] seen, until  # [node, colour]: its neighbours in that colour; the step that frees it.
    cdef int32_t[::1] state, best, clashing, place, options
    cdef int32_t step
    cdef uint64_t rng
    cdef int64_t conflicts
    cdef readonly int64_t least, work, looks

    def __init__(self, View view, Py_ssize_t k, uint64_t seed):
        self.view, self.net, self.k, self.rng = view, &view.net, k, seed
        self.width = (k + LANES - 1) // LANES * LANES
        self.seen, self.until = np.zeros((2, view.net.n, self.width), np.int32)
        self.state, self.best, self.clashing, self.place = np.zeros((4, view.net.n), np.int32)
        self.options = np.empty(max(WINDOW, self.width) + 1, np.int32)

    def __reduce__(self):
        return TabuColouring, (self.view, self.k, self.rng), self.codes()

    def __setstate__(self, codes):
        self.load(codes)

    def codes(self):
        """The best since `load`."""
        return np.array(self.state if self.conflicts == self.least else self.best)

    def load(self, const int32_t[::1] codes):
        """A node whose code is −1 takes the colour that it sees least."""
        cdef Py_ssize_t i
        with nogil:
            self.seen[:, :], self.until[:, :], self.until[:, self.k:] = 0, 0, INT32_MAX
            self.state[:], self.place[:], self.step, self.count, self.conflicts = codes, -1, 0, 0, 0
            for i in range(2 * self.net.n):
                if (codes[i % self.net.n] < 0) == (i >= self.net.n):
                    self.enter(i % self.net.n)
            for i in range(self.net.n):
                self.update(i)
            self.least = self.conflicts
            self.work += self.net.indptr[self.net.n] + self.net.n * self.width // 2

    cdef inline void enter(self, Py_ssize_t i) noexcept nogil:
        cdef Row row = row_of(self.net, i)
        cdef Py_ssize_t e
        if self.state[i] < 0:
            self.state[i] = self.pick_colour(i, self.fewest(i, -1), -1)
        self.conflicts += self.seen[i, self.state[i]]
        for e in range(row.length):
            self.seen[row.neighbours[e], self.state[i]] += 1

    def search(self, int64_t steps, int64_t work):
        """Stop after these steps, after about this much work, or with no conflict. Return the steps taken."""
        cdef int64_t taken = 0
        with nogil:
            work += self.work
            while taken < steps and self.work < work and self.conflicts:
                self.take_step()
                taken += 1
        return taken

    cdef inline void take_step(self) noexcept nogil:
        cdef int32_t change, limit, least = INT32_MAX // 4, record = <int32_t>(self.least - self.conflicts)
        cdef Py_ssize_t p, i, ties = 0, looks = min(self.count, <Py_ssize_t>WINDOW)
        cdef Py_ssize_t first = below(&self.rng, self.count - looks + 1)
        self.step += 1
        for p in range(first, first + looks):
            i = self.clashing[p]
            change = self.fewest(i, self.seen[i, self.state[i]] + record) - self.seen[i, self.state[i]]
            ties = 0 if change < least else ties
            least = min(least, change)
            self.options[ties] = <int32_t>i
            ties += change == least
        self.looks += looks
        self.work += 30 + looks * (4 + self.width // 8)
        if ties:
            i = self.options[below(&self.rng, ties)]
            limit = self.seen[i, self.state[i]]
            self.move(i, self.pick_colour(i, limit + least, limit + record))

    cdef inline int32_t fewest(self, Py_ssize_t i, int32_t record) noexcept nogil:
        """The fewest neighbours in another colour, which is not tabu or has fewer than `record`."""
        cdef const int32_t* seen = &self.seen[i, 0]
        cdef const int32_t* until = &self.until[i, 0]
        cdef int32_t c, value, least = INT32_MAX // 2
        cdef int32_t own = self.state[i], step = self.step, k = <int32_t>self.k
        for c in range(<int32_t>self.width):
            value = seen[c] | (-<int32_t>(((until[c] > step) & ((seen[c] >= record) | (c >= k))) | (c == own))
                               & (INT32_MAX // 2))
            least = value if value < least else least
        return least

    cdef inline int32_t pick_colour(self, Py_ssize_t i, int32_t fewest, int32_t record) noexcept nogil:
        cdef int32_t c, ties = 0
        for c in range(<int32_t>self.k):
            self.options[ties] = c
            ties += (self.seen[i, c] == fewest) & (c != self.state[i]) & (
                (self.until[i, c] <= self.step) | (fewest < record))
        return self.options[below(&self.rng, ties)]

    cdef inline void move(self, Py_ssize_t i, int32_t new) noexcept nogil:
        cdef Row row = row_of(self.net, i)
        cdef int32_t* seen = &self.seen[0, 0]
        cdef const int32_t* state = &self.state[0]
        cdef int32_t old = state[i], change = self.seen[i, new] - self.seen[i, old]
        cdef Py_ssize_t e, j, width = self.width
        if change > 0 and self.conflicts == self.least:
            memcpy(&self.best[0], state, self.net.n * sizeof(int32_t))
            self.work += self.net.n // 32
        self.state[i] = new
        for e in range(row.length):
            j = row.neighbours[e]
            seen[j * width + old] -= 1
            seen[j * width + new] += 1
            if (state[j] == old) | (state[j] == new):
                self.update(j)
        self.update(i)
        self.conflicts += change
        self.least = min(self.least, self.conflicts)
        self.until[i, old] = self.step + 1 + below(&self.rng, 10) + 3 * min(self.count, 4 * WINDOW) // 5
        self.work += row.length + self.k

    cdef inline void update(self, Py_ssize_t i) noexcept nogil:
        """Keep the list of nodes in conflict."""
        cdef bint clashes = self.seen[i, self.state[i]] > 0
        if clashes and self.place[i] < 0:
            self.clashing[self.count], self.place[i] = <int32_t>i, <int32_t>self.count
            self.count += 1
        elif not clashes and self.place[i] >= 0:
            self.count -= 1
            self.clashing[self.place[i]] = self.clashing[self.count]
            self.place[self.clashing[self.count]] = self.place[i]
            self.place[i] = -1


def cross_classes(const int32_t[:, ::1] parents, Py_ssize_t k, uint64_t seed):
    """Take the largest remaining class from each parent in turn. Nodes that are left over get −1."""
    cdef Py_ssize_t i, c, colour, start, largest, n = parents.shape[1]
    cdef int32_t[::1] child = np.full(n, -1, np.int32)
    cdef int64_t[:, ::1] sizes = np.array([np.bincount(row, minlength=k) for row in np.asarray(parents)])
    with nogil:
        for colour in range(k):
            largest = start = below(&seed, k)
            for c in range(k):
                if sizes[colour & 1, (start + c) % k] > sizes[colour & 1, largest]:
                    largest = (start + c) % k
            for i in range(n):
                if parents[colour & 1, i] == largest and child[i] < 0:
                    child[i] = <int32_t>colour
                    sizes[0, parents[0, i]] -= 1
                    sizes[1, parents[1, i]] -= 1
    return child.base
