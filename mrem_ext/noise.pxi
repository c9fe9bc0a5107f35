# Noise without exp or log in the loop: a block of neurons reads a fixed table at one random offset.
cdef enum:
    NOISE_SIZE = 2048

cdef float[NOISE_SIZE + BLOCK] NOISE


cdef void fill_noise() noexcept nogil:
    """The quantiles of the unit exponential, shuffled. A move of cost c passes with chance exp(−c/T)."""
    cdef int32_t[NOISE_SIZE] ranks
    cdef uint64_t rng = 0
    cdef int32_t i
    for i in range(NOISE_SIZE):
        ranks[i] = i
    shuffle(&rng, ranks, NOISE_SIZE)
    for i in range(NOISE_SIZE + BLOCK):
        NOISE[i] = <float>-log((ranks[i % NOISE_SIZE] + 0.5) / NOISE_SIZE)


cdef inline const float* draw_noise(uint64_t* rng) noexcept nogil:
    """BLOCK draws."""
    return &NOISE[draw(rng) & (NOISE_SIZE - 1)]


fill_noise()
