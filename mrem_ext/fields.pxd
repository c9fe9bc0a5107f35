# A two-state neuron's field is the cost of state 1 less that of state 0. A move shifts its neighbours'.
from libc.stdint cimport int32_t

from mrem_ext.net cimport Net, Row, row_of, table_at


cdef class Fields:
    cdef double[::1] base   # With every neuron in state 0.
    cdef double[::1] doubt  # A running field this near zero may have the wrong sign.
    cdef bint exact         # No sum of these terms rounds, so every doubt is zero.
    cdef double origin      # The energy with every neuron in state 0.


cdef inline void shift_fields(const Net* net, double* field, Py_ssize_t neuron, double sign) noexcept nogil:
    cdef Row row = row_of(net, neuron)
    cdef double unit = sign * net.tables.coupling
    cdef Py_ssize_t e
    if row.table_of != NULL:
        for e in range(row.length):
            field[row.neighbours[e]] += sign * table_at(&row, e).coupling * row.weights[e]
    elif net.dense:
        for e in range(row.length):
            field[e] += unit * row.weights[e]
    else:
        for e in range(row.length):
            field[row.neighbours[e]] += unit * row.weights[e]


cdef inline void start_fields(const Net* net, const double* base, const int32_t* state, double* field,
                              int32_t* ones) noexcept nogil:
    """`ones` is room for n indices. Listing them first spares a branch that cannot be predicted."""
    cdef Py_ssize_t i, count = 0
    for i in range(net.n):
        field[i], ones[count] = base[i], <int32_t>i
        count += state[i]
    for i in range(count):
        shift_fields(net, field, ones[i], 1)
