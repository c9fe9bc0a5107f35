# Small loops in vector instructions. Lanes are fixed, so every build gives the same bits.

# Compilers vectorise a loop of eight minima only by luck, so this type spells it out.
cdef extern from *:
    """
    #ifdef __AVX2__
    #include <immintrin.h>
    typedef __m256 mrem_lanes;
    #define MREM_LANEWISE(name, intrinsic, value) \\
        static CYTHON_INLINE mrem_lanes name(mrem_lanes a, mrem_lanes b) { return intrinsic(a, b); }
    #define mrem_splat _mm256_set1_ps
    #else
    typedef struct { float v[8]; } mrem_lanes;
    #define MREM_LANEWISE(name, intrinsic, value) \\
        static CYTHON_INLINE mrem_lanes name(mrem_lanes a, mrem_lanes b) \\
        { for (int i = 0; i < 8; i++) { float x = a.v[i], y = b.v[i]; a.v[i] = value; } return a; }
    static CYTHON_INLINE mrem_lanes mrem_splat(float x)
    { mrem_lanes a = {{x, x, x, x, x, x, x, x}}; return a; }
    #endif
    MREM_LANEWISE(mrem_plus, _mm256_add_ps, x + y)
    MREM_LANEWISE(mrem_minus, _mm256_sub_ps, x - y)
    MREM_LANEWISE(mrem_times, _mm256_mul_ps, x * y)
    MREM_LANEWISE(mrem_lesser, _mm256_min_ps, x < y ? x : y)
    """
    ctypedef struct Lanes "mrem_lanes":
        pass
    Lanes splat "mrem_splat"(float) nogil
    Lanes plus "mrem_plus"(Lanes, Lanes) nogil
    Lanes minus "mrem_minus"(Lanes, Lanes) nogil
    Lanes times "mrem_times"(Lanes, Lanes) nogil
    Lanes lesser "mrem_lesser"(Lanes, Lanes) nogil

cdef enum:
    LANES = 8

cdef float FAR = 1e30  # Stands for infinity in sums.


cdef inline Lanes fetch(const float* values, Py_ssize_t block) noexcept nogil:
    cdef Lanes lanes
    memcpy(&lanes, values + block * LANES, sizeof(Lanes))
    return lanes


cdef inline void store(float* values, Py_ssize_t block, Lanes lanes) noexcept nogil:
    memcpy(values + block * LANES, &lanes, sizeof(Lanes))


cdef inline void add_scaled(double* total, const double* row, double factor, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        total[i] += factor * row[i]


# From here on, `count` is a multiple of LANES.

cdef inline void add_lanes(float* total, const float* row, float factor, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t block
    for block in range(count // LANES):
        store(total, block, plus(fetch(total, block), times(splat(factor), fetch(row, block))))


cdef inline Lanes lane_minima(const float* values, Py_ssize_t count) noexcept nogil:
    cdef Lanes low = fetch(values, 0)
    cdef Py_ssize_t block
    for block in range(1, count // LANES):
        low = lesser(fetch(values, block), low)
    return low


cdef inline float minimum(const float* values, Py_ssize_t count) noexcept nogil:
    cdef float[LANES] low
    store(low, 0, lane_minima(values, count))
    return min(min(min(low[0], low[4]), min(low[2], low[6])), min(min(low[1], low[5]), min(low[3], low[7])))


cdef inline Py_ssize_t argmin(const float* values, Py_ssize_t count) noexcept nogil:
    cdef float[LANES] low
    cdef Py_ssize_t lane, best = 0
    store(low, 0, lane_minima(values, count))
    cdef float value = low[0]
    for lane in range(1, LANES):
        best = lane if low[lane] < value else best
        value = low[lane] if low[lane] < value else value
    while values[best] > value:
        best += LANES
    return best
