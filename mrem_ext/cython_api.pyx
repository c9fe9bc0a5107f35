"""mrem's kernels for other Cython code. This is built as `mrem.cython_api`, whose .pxd describes it."""
from libc.math cimport INFINITY, isfinite

from mrem_ext.net cimport GENERAL, POTTS, TWO_STATES, Net, Table, accumulate, describe
from mrem_ext.update cimport Choice, choose


cdef bint is_valid(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                   const double[:, ::1] similarity, const double[:, ::1] thresholds,
                   const int32_t[::1] state) noexcept nogil:
    cdef Py_ssize_t i, j, e, n = state.shape[0], k = similarity.shape[0]
    if not (indptr.shape[0] - 1 == thresholds.shape[0] == n and similarity.shape[1] == k):
        return False
    if thresholds.shape[1] != k or indptr[0] or not indptr[n] == indices.shape[0] == weights.shape[0]:
        return False
    for i in range(n):
        if indptr[i] > indptr[i + 1] or not (0 <= state[i] < k and isfinite(thresholds[i, state[i]])):
            return False
    for i in range(n):
        for e in range(indptr[i], indptr[i + 1]):
            j = indices[e]
            if not 0 <= j < n or j == i or (e > indptr[i] and j <= indices[e - 1]):
                return False
            if weights[e] != weight_to(&indices[0], &weights[0], indptr[j], indptr[j + 1], i):
                return False
    return True


cdef inline double weight_to(const int32_t* indices, const double* weights, int64_t first, int64_t stop,
                             Py_ssize_t column) noexcept nogil:
    cdef int64_t middle
    while first < stop:
        middle = (first + stop) // 2
        if indices[middle] == column:
            return weights[middle]
        if indices[middle] < column:
            first = middle + 1
        else:
            stop = middle
    return 0


cdef double energy(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                   const double[:, ::1] similarity, const double[:, ::1] thresholds,
                   const int32_t[::1] state) noexcept nogil:
    cdef double total = 0, lost = 0
    cdef Py_ssize_t i, e
    for i in range(state.shape[0]):
        accumulate(&total, &lost, thresholds[i, state[i]])
        for e in range(indptr[i], indptr[i + 1]):
            accumulate(&total, &lost, -0.5 * weights[e] * similarity[state[i], state[indices[e]]])
    return total + lost if isfinite(total) else INFINITY


cdef double update(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                   const double[:, ::1] similarity, const double[:, ::1] thresholds, int32_t[::1] state,
                   Py_ssize_t neuron, double[::1] scratch) noexcept nogil:
    return move(indptr, indices, weights, similarity, thresholds, state, neuron, neuron + 1, False, scratch)


cdef double step(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                 const double[:, ::1] similarity, const double[:, ::1] thresholds, int32_t[::1] state,
                 Py_ssize_t neuron, double[::1] scratch) noexcept nogil:
    return move(indptr, indices, weights, similarity, thresholds, state, neuron, neuron + 1, True, scratch)


cdef double sweep(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                  const double[:, ::1] similarity, const double[:, ::1] thresholds, int32_t[::1] state,
                  double[::1] scratch) noexcept nogil:
    return move(indptr, indices, weights, similarity, thresholds, state, 0, state.shape[0], False, scratch)


cdef inline double move(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                        const double[:, ::1] similarity, const double[:, ::1] thresholds, int32_t[::1] state,
                        Py_ssize_t first, Py_ssize_t stop, bint adjacent, double[::1] scratch) noexcept nogil:
    """See the buffers as a network with one table, and update some of its neurons."""
    cdef Py_ssize_t i, a, b, k = similarity.shape[0]
    cdef double change = 0
    cdef Choice choice
    cdef Table table
    if first == stop:
        return 0
    for a in range(k):
        for b in range(k):
            scratch[k + a * k + b] = (similarity[a, b] + similarity[b, a]) / -2
    table.cost, table.width, table.mirror = &scratch[k], <int32_t>k, 0
    cdef Net net = Net(state.shape[0], k, GENERAL, False, &indptr[0], NULL, NULL, NULL, &table,
                       &thresholds[0, 0], NULL, NULL)
    if describe(&table, k, k):
        net.kind = TWO_STATES if k == 2 else POTTS
    if weights.shape[0]:
        net.indices, net.weights = &indices[0], &weights[0]
    for i in range(first, stop):
        choice = choose(&net, &state[0], i, adjacent, &scratch[0])
        state[i] = choice.state
        change += choice.change
    return change
