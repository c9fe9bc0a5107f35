"""A descent of our own, on mrem's kernels."""
import numpy as np

from libc.stdint cimport int32_t, int64_t

from mrem cimport cython_api as api


def descend(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
            const double[:, ::1] similarity, const double[:, ::1] thresholds, int32_t[::1] state,
            int sweeps, rule="sweep", bint check=True):
    """Improve `state` in place, a sweep or a neuron at a time. Return the change of energy."""
    if check and not api.is_valid(indptr, indices, weights, similarity, thresholds, state):
        raise ValueError("The arrays do not describe a symmetric network without a diagonal.")
    cdef double[::1] scratch = np.empty(similarity.shape[0] * (similarity.shape[0] + 1))
    cdef bint whole = rule == "sweep", adjacent = rule == "step"
    cdef double change = 0
    cdef Py_ssize_t _sweep, i
    with nogil:
        for _sweep in range(sweeps):
            if whole:
                change += api.sweep(indptr, indices, weights, similarity, thresholds, state, scratch)
                continue
            for i in range(state.shape[0]):
                if adjacent:
                    change += api.step(indptr, indices, weights, similarity, thresholds, state, i, scratch)
                else:
                    change += api.update(indptr, indices, weights, similarity, thresholds, state, i, scratch)
    return change


def energy(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
           const double[:, ::1] similarity, const double[:, ::1] thresholds, const int32_t[::1] state):
    return api.energy(indptr, indices, weights, similarity, thresholds, state)
