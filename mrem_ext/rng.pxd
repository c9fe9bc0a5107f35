# SplitMix64 (Steele, Lea and Flood, 2014). The whole state is one word, which the caller owns.
from libc.stdint cimport int32_t, uint64_t


cdef inline uint64_t draw(uint64_t* rng) noexcept nogil:
    rng[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = rng[0]
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline int32_t below(uint64_t* rng, uint64_t bound) noexcept nogil:
    """A number from 0 to bound − 1, for bound < 2**31."""
    return <int32_t>(((draw(rng) >> 32) * bound) >> 32)


cdef inline void shuffle(uint64_t* rng, int32_t* items, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef uint64_t bits = 0
    for i in range(1, count):
        bits = draw(rng) if i & 1 else bits << 32  # Each draw serves twice.
        j = ((bits >> 32) * (i + 1)) >> 32
        items[i], items[j] = items[j], items[i]
