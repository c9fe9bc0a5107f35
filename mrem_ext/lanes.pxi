# Small loops that compile to vector instructions. Lanes are fixed, so every build gives the same bits.

cdef enum:
    LANES = 8

cdef float FAR = 1e30  # Stands for infinity in sums.


cdef inline void add_scaled(double* total, const double* row, double factor, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        total[i] += factor * row[i]


cdef inline void add_lanes(float* total, const float* row, float factor, Py_ssize_t count) noexcept nogil:
    """For a multiple of LANES. Loading before storing spares short rows the compiler's test for overlap."""
    cdef float[LANES] terms
    cdef Py_ssize_t block, lane
    for block in range(count // LANES):
        for lane in range(LANES):
            terms[lane] = factor * row[block * LANES + lane]
        for lane in range(LANES):
            total[block * LANES + lane] += terms[lane]


cdef inline Py_ssize_t argmin(const float* values, Py_ssize_t count) noexcept nogil:
    """For a multiple of LANES."""
    cdef float[LANES] low
    cdef Py_ssize_t block, lane, best = 0
    cdef float value
    for lane in range(LANES):
        low[lane] = values[lane]
    for block in range(1, count // LANES):
        for lane in range(LANES):
            value = values[block * LANES + lane]
            low[lane] = value if value < low[lane] else low[lane]
    value = low[0]
    for lane in range(1, LANES):
        best = lane if low[lane] < value else best
        value = low[lane] if low[lane] < value else value
    while values[best] > value:
        best += LANES
    return best
