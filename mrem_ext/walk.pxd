from libc.stdint cimport int32_t, int64_t, uint64_t

cdef enum:
    SEQUENCE, SHUFFLED, RANDOM, SYNCHRONOUS


cdef class Walk:
    cdef Py_ssize_t n
    cdef int order
    cdef bint tracing
    cdef int64_t max_steps, steps, last_change, work
    cdef uint64_t rng
    cdef int32_t* state
    cdef const int32_t[::1] sequence
    cdef int32_t[::1] picks, landmark, previous
    cdef object cancelled

    # Most offers are refused, so each neuron has a `lead` that can spare it a call of `decide`.
    # It stays if lead·(1 − flip·state) ≥ doubt, where a NULL `doubt` is zero.
    cdef double[::1] lead
    cdef const double* doubt
    cdef int32_t flip

    # A subclass supplies these. `move` must set the state.
    cdef int32_t decide(self, Py_ssize_t neuron) noexcept nogil
    cdef void move(self, Py_ssize_t neuron, int32_t new) noexcept nogil
    cdef int record(self) except -1 nogil

    cdef int walk(self) except -1 nogil
