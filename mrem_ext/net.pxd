# The one form in which kernels read a network:
#
#     E(s) = Σ_i unary[i, s_i] + ½ Σ_i Σ_{entries of row i} weight · table[s_neighbour, s_i]
#
# Each pair stands in the rows of both its neurons, with mirrored tables, and may stand more than once.
from libc.stdint cimport int32_t, int64_t


cdef enum Kind:
    TWO_STATES  # Every table is 2×2 and finite.
    POTTS       # Every table is a + b·I.
    GENERAL


cdef struct Table:
    const double* cost  # [neighbour's state, own state]
    int32_t width
    int32_t mirror      # The index of the transposed table.
    double low, high    # Of the finite entries.
    double spread       # high − low, or inf if an entry is forbidden.
    double coupling     # TWO_STATES: T00 + T11 − T01 − T10. POTTS: b.


cdef struct Net:
    Py_ssize_t n, k
    Kind kind
    bint dense               # All rows share one list of neighbours and tables.
    const int64_t* indptr
    const int32_t* indices
    const double* weights
    const int32_t* table_of  # NULL if there is one table, which is then symmetric, as are the weights.
    const Table* tables
    const double* unary      # n×k; inf forbids a state.
    const int32_t* counts    # Neuron i takes only states below counts[i]; its tables may end there.
    const int32_t* sizes     # k×2: the least and the most neurons in each state. NULL if they are free.


cdef struct Row:
    Py_ssize_t length
    const int32_t* neighbours
    const double* weights
    const int32_t* table_of
    const Table* tables


cdef class View:
    cdef Net net
    cdef object arrays, tables


cdef inline Row row_of(const Net* net, Py_ssize_t neuron) noexcept nogil:
    cdef Row row
    cdef int64_t start = net.indptr[neuron]
    cdef int64_t shared = 0 if net.dense else start
    row.length = net.indptr[neuron + 1] - start
    row.neighbours = net.indices + shared
    row.weights = net.weights + start
    row.table_of = net.table_of + shared if net.table_of != NULL else NULL
    row.tables = net.tables
    return row


cdef inline const Table* table_at(const Row* row, Py_ssize_t entry) noexcept nogil:
    return row.tables + row.table_of[entry] if row.table_of != NULL else row.tables


cdef inline const double* costs_at(const Row* row, Py_ssize_t entry, Py_ssize_t other) noexcept nogil:
    """An entry's unweighted cost for each own state, when the neighbour is in state `other`."""
    cdef const Table* table = table_at(row, entry)
    return table.cost + other * table.width


cdef inline Py_ssize_t count_of(const Net* net, Py_ssize_t neuron) noexcept nogil:
    """Only a single update may be given a network whose `counts` is NULL."""
    return net.k if net.counts == NULL else net.counts[neuron]


cdef inline void accumulate(double* total, double* lost, double term) noexcept nogil:
    """Knuth's two-sum: `lost` keeps what rounding drops, so small terms outlive large ones that cancel."""
    cdef double after = total[0] + term
    cdef double added = after - total[0]
    lost[0] += (total[0] - (after - added)) + (term - added)
    total[0] = after


cdef bint describe(Table* table, Py_ssize_t height, Py_ssize_t k) noexcept nogil
cdef double energy_of(const Net* net, const int32_t* state) noexcept nogil
