"""Edge assembly crossover on a population of tours (Nagata and Kobayashi, 2013).

Where two tours differ, their edges form cycles that alternate between them. A child is the first tour
with one such cycle switched to the second's edges, and with the subtours that this leaves joined again.
"""
import numpy as np

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from mrem_ext.metric cimport Space, barred, cost, is_fixed, tour_cost
from mrem_ext.rng cimport below, draw, shuffle
from mrem_ext.roads cimport DEGREE, Road, Roads, follow

cdef enum:
    MAX_CUTS = 500  # Edges of the first tour in a cycle. Longer cycles are slow, and seldom pay.
    CHILDREN = 30   # Of one pair.
    REACH = 100     # How far from a cut a join is sought.


cdef struct Relink:
    int32_t node, old, new


cdef struct Stretch:  # Of the first tour, between two cuts.
    int32_t subtour
    int32_t first, last


@cython.final
cdef class Population:
    """Tour 0 is the champion. It takes from the others and gives nothing, so it cannot crowd them out."""

    cdef Roads roads
    cdef Space space
    cdef uint64_t rng
    cdef int32_t[:, :, ::1] links   # [tour, node]: its two neighbours.
    cdef int32_t[:, ::1] orders, places
    cdef int32_t[:, ::1] census     # [node]: its neighbours in every tour but the champion.
    cdef int64_t[::1] costs
    cdef double[::1] entropy        # Of an edge, by the number of tours that have it.
    cdef int32_t[::1] ring          # The tours from 1 on, in this generation's order.
    cdef Py_ssize_t turn
    cdef public Py_ssize_t size     # Between generations, lowering it drops the last tours.
    cdef readonly int64_t work, differences, improvements, tried, accepted
    cdef public bint greedy         # Whether to prefer gain alone, which converges sooner.

    # The work arrays of one crossing.
    cdef int32_t[:, :, ::1] unused  # [node, parent]: edges that the other parent lacks, or −1.
    cdef int32_t[:, ::1] seen       # [node, parity]: its index in `path`, or −1.
    cdef int32_t[::1] differing, path, cuts, sizes
    cdef Stretch[::1] stretches
    cdef Relink[::1] changes, kept
    cdef Py_ssize_t changed, cut_count
    cdef int32_t* child
    cdef const int32_t* order
    cdef const int32_t* place

    def __init__(self, Roads roads, Py_ssize_t capacity, uint64_t seed):
        cdef Py_ssize_t count, n = roads.space.n
        self.roads, self.space, self.rng = roads, roads.space[0], seed
        self.links, self.costs = np.empty((capacity + 1, n, 2), np.int32), np.empty(capacity + 1, np.int64)
        self.orders, self.places = np.empty((2, capacity + 1, n), np.int32)
        self.census, self.ring = np.full((n, 2 * capacity), -1, np.int32), np.empty(capacity, np.int32)
        self.entropy = np.zeros(capacity + 4)
        for count in range(1, capacity + 4):
            self.entropy[count] = -count * log(<double>count / capacity)
        self.unused, self.seen = np.empty((n, 2, 2), np.int32), np.full((n, 2), -1, np.int32)
        self.differing, self.path = np.empty(n + 1, np.int32), np.empty(2 * n + 2, np.int32)
        self.cuts, self.sizes = np.empty((2, MAX_CUTS), np.int32)
        self.stretches = np.empty(MAX_CUTS, [("subtour", "i4"), ("first", "i4"), ("last", "i4")])
        self.changes, self.kept = np.empty((2, 6 * MAX_CUTS), [("node", "i4"), ("old", "i4"), ("new", "i4")])

    def __reduce__(self):
        tours = [self.tour(tour) for tour in range(self.size + 1)]
        return Population, (self.roads, self.ring.shape[0], self.rng), (tours, self.greedy)

    def __setstate__(self, state):
        tours, self.greedy = state
        for tour, order in enumerate(tours):
            self.put(tour, order)

    def put(self, Py_ssize_t tour, const int32_t[::1] order):
        """Replace the champion, or add tour `size` + 1."""
        cdef Py_ssize_t p, n = self.space.n
        with nogil:
            for p in range(n):
                self.links[tour, order[p], 0] = order[p - 1 if p else n - 1]
                self.links[tour, order[p], 1] = order[p + 1 if p + 1 < n else 0]
            self.index(tour)
            self.costs[tour] = tour_cost(&self.space, &order[0])
            for p in range(n if tour else 0):
                self.enrol(tour, p)
        self.size = max(self.size, tour)
        self.work += n

    def tour(self, Py_ssize_t tour):
        return np.array(self.orders[tour])

    @property
    def tour_costs(self):
        return self.costs.base[:self.size + 1]

    def breed(self, int64_t work):
        """Cross each tour with the next, for about this much work. Return whether a generation ended."""
        cdef int32_t tour
        with nogil:
            work += self.work
            if self.turn == 0:
                for tour in range(self.size):
                    self.ring[tour] = tour + 1
                shuffle(&self.rng, &self.ring[0], self.size)
                self.differences = self.improvements = 0
            while self.turn < self.size and self.work < work:
                self.cross(self.ring[self.turn], self.ring[(self.turn + 1) % self.size])
                if self.turn % 8 == 0:
                    self.cross(0, self.ring[self.turn])
                self.turn += 1
            self.turn %= self.size
        return self.turn == 0

    cdef inline void enrol(self, Py_ssize_t tour, Py_ssize_t node) noexcept nogil:
        memcpy(&self.census[node, 2 * tour - 2], &self.links[tour, node, 0], 2 * sizeof(int32_t))

    cdef void index(self, Py_ssize_t tour) noexcept nogil:
        cdef int32_t* order = &self.orders[tour, 0]
        cdef int32_t* place = &self.places[tour, 0]
        cdef int32_t p
        follow(&self.links[tour, 0, 0], order, self.space.n)
        for p in range(<int32_t>self.space.n):
            place[order[p]] = p
        self.work += self.space.n // 8

    cdef void cross(self, Py_ssize_t tour, Py_ssize_t donor) noexcept nogil:
        """Replace a tour by the best of its children, if one is shorter."""
        self.child = &self.links[tour, 0, 0]
        self.order, self.place = &self.orders[tour, 0], &self.places[tour, 0]
        cdef Py_ssize_t c, start, count = self.compare(self.child, &self.links[donor, 0, 0])
        cdef Py_ssize_t kept = 0, length = 0, children = 0
        cdef int64_t gain, best_gain = 0
        cdef double merit, best = 0
        self.differences += count if tour else 0
        while children < CHILDREN and (length or count):
            if not length:
                c = below(&self.rng, count)
                self.path[0] = self.differing[c]
                if max(self.unused[self.path[0], 0, 0], self.unused[self.path[0], 0, 1]) < 0:
                    count -= 1
                    self.differing[c] = self.differing[count]
                    continue
                self.seen[self.path[0], 0], length = 0, 1
            start = self.close_cycle(&length)
            gain = self.make_child(start, length)
            children += self.changed > 0
            if gain > 0:
                merit = gain / max(self.entropy_lost(), 1e-9) if tour and not self.greedy else gain
                if merit > best:
                    best, best_gain, kept = merit, gain, self.changed
                    memcpy(&self.kept[0], &self.changes[0], kept * sizeof(Relink))
            while self.changed:
                self.changed -= 1
                undo(self.child, self.changes[self.changed])
            self.shorten(&length, start + 1 if start else 0)
        self.shorten(&length, 0)
        self.tried += children
        self.accepted += kept > 0
        if kept:
            for c in range(kept):
                redo(self.child, self.kept[c])
                if tour:
                    self.enrol(tour, self.kept[c].node)
            self.costs[tour] -= best_gain
            self.improvements += tour > 0
            self.index(tour)

    cdef Py_ssize_t compare(self, const int32_t* ours, const int32_t* theirs) noexcept nogil:
        """List the nodes whose edges differ, and those edges. Return how many nodes."""
        cdef Py_ssize_t node, c, side, count = 0
        cdef int32_t* differing = &self.differing[0]
        cdef const int32_t* a
        cdef const int32_t* b
        for node in range(self.space.n):
            a, b, differing[count] = ours + 2 * node, theirs + 2 * node, <int32_t>node
            count += (a[0] + a[1] != b[0] + b[1]) | ((a[0] != b[0]) & (a[0] != b[1]))
        for c in range(count):
            node = differing[c]
            a, b = ours + 2 * node, theirs + 2 * node
            for side in range(2):
                self.unused[node, 0, side] = a[side] | -((a[side] == b[0]) | (a[side] == b[1]))
                self.unused[node, 1, side] = b[side] | -((b[side] == a[0]) | (b[side] == a[1]))
        self.work += self.space.n // 16 + count // 4 + 5
        return count

    cdef Py_ssize_t close_cycle(self, Py_ssize_t* length) noexcept nogil:
        """Extend `path` by unused edges of each parent in turn until it meets itself. Return where."""
        cdef int32_t node, ahead
        cdef Py_ssize_t parent, side
        while True:
            node, parent = self.path[length[0] - 1], (length[0] - 1) & 1
            side = draw(&self.rng) & 1
            side ^= self.unused[node, parent, side] < 0
            ahead = self.unused[node, parent, side]
            self.unused[node, parent, side] = -1
            self.unused[ahead, parent, <int>(self.unused[ahead, parent, 1] == node)] = -1
            self.work += 1
            if self.seen[ahead, 1 - parent] >= 0:
                return self.seen[ahead, 1 - parent]
            self.path[length[0]], self.seen[ahead, 1 - parent] = ahead, <int32_t>length[0]
            length[0] += 1

    cdef inline void shorten(self, Py_ssize_t* length, Py_ssize_t target) noexcept nogil:
        while length[0] > target:
            length[0] -= 1
            self.seen[self.path[length[0]], length[0] & 1] = -1

    cdef int64_t make_child(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        """Switch the cycle path[start:stop] in `child`. Return the gain, if there is one."""
        cdef Py_ssize_t i, _join, subtours
        cdef int32_t node, before, after, p, q
        cdef int64_t gain = 0
        if stop - start > 2 * MAX_CUTS:
            return 0
        self.cut_count = 0
        for i in range(start, stop):
            node, before = self.path[i], self.path[i - 1 if i > start else stop - 1]
            after = self.path[i + 1 if i + 1 < stop else start]
            gain += cost(&self.space, node, after) * (1 - 2 * (i & 1))
            if i & 1:
                self.relink(node, before, after)
            else:
                self.relink(node, after, before)
                p, q = self.place[node], self.place[after]
                self.add_cut(max(p, q) if p - q == 1 or q - p == 1 else 0)
        subtours = self.find_subtours()
        for _join in range(subtours - 1):
            gain -= self.join_smallest(subtours)
            if gain < 0:
                return 0
        return gain

    cdef inline void relink(self, int32_t node, int32_t old, int32_t new) noexcept nogil:
        self.changes[self.changed] = Relink(node, old, new)
        redo(self.child, self.changes[self.changed])
        self.changed += 1

    cdef inline void add_cut(self, int32_t place) noexcept nogil:
        """Cuts are sorted, and each is the place after it."""
        cdef Py_ssize_t c = self.cut_count
        while c and self.cuts[c - 1] > place:
            self.cuts[c] = self.cuts[c - 1]
            c -= 1
        self.cuts[c] = place
        self.cut_count += 1

    cdef inline Stretch* stretch_of(self, int32_t node) noexcept nogil:
        cdef int32_t place = self.place[node]
        cdef Py_ssize_t half, low = 0, count = self.cut_count
        while count > 1:
            half = count // 2
            low += half if self.cuts[low + half] <= place else 0
            count -= half
        return &self.stretches[low if place >= self.cuts[0] else self.cut_count - 1]

    cdef inline int32_t at(self, int32_t place) noexcept nogil:
        return self.order[place - self.space.n if place >= self.space.n else place]

    cdef Py_ssize_t find_subtours(self) noexcept nogil:
        """Number the child's subtours, stretch by stretch. Return how many there are."""
        cdef Py_ssize_t c, count = 0
        cdef int32_t node, previous, after
        cdef Stretch* stretch
        for c in range(self.cut_count):
            after = self.cuts[c + 1] if c + 1 < self.cut_count else self.cuts[0] + <int32_t>self.space.n
            self.stretches[c] = Stretch(-1, self.cuts[c], after - 1)
        for c in range(self.cut_count):
            stretch = &self.stretches[c]
            if stretch.subtour >= 0:
                continue
            node, self.sizes[count] = self.at(stretch.first), 0
            previous = self.child[2 * node]  # It matters only in a stretch of one node, where either will do.
            while stretch.subtour < 0:
                stretch.subtour = <int32_t>count
                self.sizes[count] += stretch.last - stretch.first + 1
                if stretch.first < stretch.last and node == self.at(stretch.first):
                    node, previous = self.at(stretch.last), self.at(stretch.last - 1)
                elif stretch.first < stretch.last:
                    node, previous = self.at(stretch.first), self.at(stretch.first + 1)
                node, previous = self.child[2 * node] ^ self.child[2 * node + 1] ^ previous, node
                stretch = self.stretch_of(node)
            count += 1
        self.work += 3 * self.cut_count
        return count

    cdef int64_t join_smallest(self, Py_ssize_t subtours) noexcept nogil:
        """Join the smallest subtour to another by the cheapest 2-opt move near its cuts. Return the cost."""
        cdef Py_ssize_t c, smallest = 0
        cdef int32_t p
        cdef int32_t[4] ends
        cdef int64_t least = barred() // 2
        cdef Stretch* stretch
        for c in range(subtours):
            if <unsigned>self.sizes[c] < <unsigned>self.sizes[smallest]:
                smallest = c
        for c in range(self.cut_count):
            stretch, p = &self.stretches[c], self.stretches[c].first
            while stretch.subtour == smallest and p <= stretch.last:
                self.try_joins(self.at(p), smallest, &least, ends)
                p = max(p + 1, stretch.last + 1 - REACH) if p + 1 == stretch.first + REACH else p + 1
        if least == barred() // 2:
            return least
        self.relink(ends[0], ends[1], ends[2])
        self.relink(ends[1], ends[0], ends[3])
        self.relink(ends[2], ends[3], ends[0])
        self.relink(ends[3], ends[2], ends[1])
        p = self.stretch_of(ends[2]).subtour
        self.sizes[p], self.sizes[smallest] = self.sizes[p] + self.sizes[smallest], -1
        for c in range(self.cut_count):
            if self.stretches[c].subtour == smallest:
                self.stretches[c].subtour = p
        return least

    cdef inline void try_joins(self, int32_t a, Py_ssize_t subtour, int64_t* least,
                               int32_t* ends) noexcept nogil:
        """Edges a–b and c–d, of two subtours, would become a–c and b–d."""
        cdef const Space* space = &self.space
        cdef const Road* roads = &self.roads.table[a, 0]
        cdef const int32_t* beside = self.child + 2 * a
        cdef int64_t[2] dropped = [cost(space, a, beside[0]), cost(space, a, beside[1])]
        cdef int64_t change, theirs
        cdef int32_t e, i, j, c, d
        self.work += 2
        for e in range(DEGREE):
            # This bound assumes that b–d is no shorter than c–d. The other case is met from b.
            if roads[e].cost - max(dropped[0], dropped[1]) >= least[0]:
                break
            c = roads[e].to
            if self.stretch_of(c).subtour == subtour:
                continue
            self.work += 2
            for j in range(2):
                d = self.child[2 * c + j]
                theirs = cost(space, c, d)
                for i in range(0 if is_fixed(space, c, d) else 2):
                    change = roads[e].cost + cost(space, beside[i], d) - dropped[i] - theirs
                    if change < least[0] and not is_fixed(space, a, beside[i]):
                        least[0], ends[0], ends[1], ends[2], ends[3] = change, a, beside[i], c, d

    cdef double entropy_lost(self) noexcept nogil:
        """By the population's edges, if the child took its parent's place."""
        cdef Py_ssize_t c, t
        cdef int32_t old, new
        cdef double lost = 0
        cdef Relink change
        cdef const int32_t* census
        for c in range(self.changed):
            change, old, new = self.changes[c], 0, 0
            census = &self.census[change.node, 0]
            for t in range(2 * self.size):
                old, new = old + (census[t] == change.old), new + (census[t] == change.new)
            # An edge that came and went, or went and came, counts for nothing.
            if self.link_change(change.node, change.old) < 0:
                lost += self.entropy[old] - self.entropy[old - 1]
            if self.link_change(change.node, change.new) > 0:
                lost += self.entropy[new] - self.entropy[new + 1]
        self.work += self.changed * (1 + self.size // 32)
        return lost

    cdef inline int link_change(self, int32_t a, int32_t b) noexcept nogil:
        """1 if only the child has this edge, and −1 if only its parent has."""
        cdef int32_t apart = max(self.place[a] - self.place[b], self.place[b] - self.place[a])
        cdef bint now = self.child[2 * a] == b or self.child[2 * a + 1] == b
        return now - <int>(apart == 1 or apart == self.space.n - 1)


cdef inline void redo(int32_t* links, Relink change) noexcept nogil:
    links[2 * change.node + (links[2 * change.node] != change.old)] = change.new


cdef inline void undo(int32_t* links, Relink change) noexcept nogil:
    redo(links, Relink(change.node, change.new, change.old))
