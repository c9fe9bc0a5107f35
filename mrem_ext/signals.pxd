from cpython.exc cimport PyErr_CheckSignals


cdef inline int heed_ctrl_c(Py_ssize_t* work, Py_ssize_t more) except -1 nogil:
    """Count work, in about nanoseconds, and raise a pending KeyboardInterrupt every 10 ms."""
    work[0] += more
    if work[0] > 10_000_000:
        work[0] = 0
        with gil:
            PyErr_CheckSignals()
    return 0
