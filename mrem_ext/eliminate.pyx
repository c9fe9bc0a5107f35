"""Remove spins whose best response to their neighbours leaves only pair terms.

These kernels read E = Σ_i h_i s_i + Σ_{i<j} J_ij s_i s_j from a view with one table, J/weight · s·s,
and unary costs (−h, h). A spin's best response is worth −|h_i + Σ_j J_ij s_j|. Count h_i as a link to
a spin fixed at +1. That worth is then a sum of pair terms in two cases: when one link outweighs all
the others, and when there are three links.
"""
import numpy as np

from libc.math cimport copysign, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t

from mrem_ext.net cimport Net, Row, View, row_of

cdef enum:
    FIXED = -1  # The spin at the far end of h_i.

cdef enum:
    KEPT, REMOVED, BLOCKED


cdef struct Links:
    Py_ssize_t count, strongest
    double peak, rest  # The strongest link's size, and the sum of the others'.


cdef struct Edges:
    Py_ssize_t count
    int32_t* heads
    int32_t* tails
    double* weights
    double* field
    const int32_t* number  # A kept spin's index in the smaller problem.


cdef inline Links links_of(const Net* net, Py_ssize_t i) noexcept nogil:
    cdef Row row = row_of(net, i)
    cdef double size, h = net.unary[2 * i + 1], unit = fabs(net.tables.cost[0])
    cdef Links links = Links(h != 0, FIXED, fabs(h), 0)
    cdef Py_ssize_t e
    for e in range(row.length):
        size = fabs(row.weights[e]) * unit
        links.count += size != 0
        links.rest += min(size, links.peak)
        links.strongest = e if size > links.peak else links.strongest
        links.peak = max(size, links.peak)
    return links


def select(View view):
    """Pick removable spins, no two of them linked. Return their mask and how many are locked.

    A locked spin has one link so strong that noise could never turn it alone.
    """
    cdef const Net* net = &view.net
    marks = np.zeros(net.n, np.uint8)
    cdef uint8_t[::1] mark = marks
    cdef Py_ssize_t i, e, locked = 0
    cdef Links links
    cdef Row row
    with nogil:
        for i in range(net.n):
            if mark[i] == BLOCKED:
                continue
            links = links_of(net, i)
            if links.count <= 3 or links.peak >= links.rest:
                mark[i] = REMOVED
                locked += links.strongest != FIXED and links.peak > 8 * links.rest > 0
                row = row_of(net, i)
                for e in range(row.length):
                    if row.weights[e] != 0:
                        mark[row.neighbours[e]] = BLOCKED
    return marks == REMOVED, locked


cdef inline void link(Edges* edges, Py_ssize_t a, Py_ssize_t b, double weight) noexcept nogil:
    if a == FIXED or b == FIXED:
        edges.field[edges.number[max(a, b)]] += weight
    elif weight != 0:
        edges.heads[edges.count], edges.tails[edges.count] = edges.number[a], edges.number[b]
        edges.weights[edges.count] = weight
        edges.count += 1


cdef inline void replace(const Net* net, Py_ssize_t i, Edges* edges) noexcept nogil:
    """Add the pair terms that stand for spin i, up to a constant."""
    cdef Links links = links_of(net, i)
    cdef Row row = row_of(net, i)
    cdef double sign, h = net.unary[2 * i + 1], unit = net.tables.cost[0]
    cdef Py_ssize_t e, leader, count = h != 0
    cdef Py_ssize_t[3] ends = [FIXED, FIXED, FIXED]
    cdef double[3] weights = [h, 0, 0]
    if links.peak >= links.rest:
        leader = FIXED if links.strongest == FIXED else row.neighbours[links.strongest]
        sign = -copysign(1, h if leader == FIXED else unit * row.weights[links.strongest])
        if leader != FIXED:
            link(edges, leader, FIXED, sign * h)
        for e in range(row.length):
            if e != links.strongest and row.weights[e] != 0:
                link(edges, leader, row.neighbours[e], sign * unit * row.weights[e])
        return
    for e in range(row.length):
        if unit * row.weights[e] != 0:
            ends[count], weights[count] = row.neighbours[e], unit * row.weights[e]
            count += 1
    # Star to triangle. For positive a, b, c that obey the triangle inequality,
    # 2|ax + by + cz| = a + b + c + (a + b − c)xy + (b + c − a)yz + (c + a − b)zx.
    cdef double a, b, c
    for e in range(3):
        a, b, c = weights[e], weights[(e + 1) % 3], weights[(e + 2) % 3]
        sign = -copysign(0.5, a) * copysign(1, b)
        link(edges, ends[e], ends[(e + 1) % 3], sign * (fabs(a) + fabs(b) - fabs(c)))


def remove(View view, const uint8_t[::1] removed):
    """The problem on the other spins: heads, tails and weights of edges (which may repeat), and h."""
    cdef const Net* net = &view.net
    cdef int32_t[::1] number = np.empty(net.n, np.int32)
    cdef Py_ssize_t i, e, j, kept = 0
    cdef int64_t room = net.indptr[net.n] // 2 + net.n
    for i in range(net.n):
        number[i] = <int32_t>kept
        kept += not removed[i]
    arrays = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room), np.zeros(kept + 1)
    cdef int32_t[::1] heads = arrays[0], tails = arrays[1]
    cdef double[::1] weights = arrays[2], field = arrays[3]
    cdef Edges edges = Edges(0, &heads[0], &tails[0], &weights[0], &field[0], &number[0])
    cdef Row row
    with nogil:
        for i in range(net.n):
            if removed[i]:
                replace(net, i, &edges)
                continue
            link(&edges, i, FIXED, net.unary[2 * i + 1])
            row = row_of(net, i)
            for e in range(row.length):
                j = row.neighbours[e]
                if j > i and not removed[j]:
                    link(&edges, i, j, net.tables.cost[0] * row.weights[e])
    return (*(array[:edges.count] for array in arrays[:3]), arrays[3][:kept])


def restore(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] couplings,
            const double[::1] field, const int64_t[::1] spins, int32_t[::1] state):
    """Give each of `spins` its best response, last first. Row r of the CSR arrays belongs to spins[r]."""
    cdef Py_ssize_t r
    cdef int64_t e
    cdef double total
    with nogil:
        for r in range(spins.shape[0] - 1, -1, -1):
            total = field[r]
            for e in range(indptr[r], indptr[r + 1]):
                total += couplings[e] * (2 * state[indices[e]] - 1)
            state[spins[r]] = total < 0
