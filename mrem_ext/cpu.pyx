"""What this processor can run."""

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    #define mrem_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
    #elif defined(_M_X64)
    #include <windows.h>
    #define mrem_has_avx2() IsProcessorFeaturePresent(40 /* PF_AVX2_INSTRUCTIONS_AVAILABLE */)
    #else
    #define mrem_has_avx2() 0
    #endif
    """
    bint mrem_has_avx2()


def has_avx2():
    return mrem_has_avx2()
