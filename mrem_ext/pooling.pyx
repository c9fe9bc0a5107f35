"""Store each distinct table once, beside its transpose."""
import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcmp, memcpy


def pool_tables(const double[::1] values, const int32_t[:, ::1] shapes):
    """Return the values and layout of a `mrem.network.pairs.Pool`, and each table's index in it.

    The tables lie end to end in `values`, and none is empty.
    """
    cdef Pooler pool = Pooler(values.shape[0], shapes.shape[0])
    cdef int32_t[::1] index = np.empty(shapes.shape[0], np.int32)
    cdef Py_ssize_t t, start = 0
    with nogil:
        for t in range(shapes.shape[0]):
            index[t] = pool.add(&values[start], shapes[t, 0], shapes[t, 1])
            start += shapes[t, 0] * <Py_ssize_t>shapes[t, 1]
    return _first(pool.values.base, pool.end), _first(pool.layout.base, pool.count), index.base


def _first(array, count):
    """A copy if that frees much."""
    return array[:count] if 2 * count > len(array) else array[:count].copy()


@cython.final
cdef class Pooler:
    cdef double[::1] values
    cdef int64_t[:, ::1] layout
    cdef uint64_t[::1] slots  # A hash table. Each holds the top half of a hash, and a table's index plus one.
    cdef Py_ssize_t end, count

    def __init__(self, cells, tables):
        self.values, self.layout = np.empty(2 * cells), np.empty((2 * tables, 4), np.int64)
        self.slots = np.zeros(1 << (3 * tables).bit_length(), np.uint64)

    cdef int32_t add(self, const double* table, Py_ssize_t height, Py_ssize_t width) noexcept nogil:
        cdef Py_ssize_t a, b, known = self.count
        memcpy(&self.values[self.end], table, height * width * sizeof(double))
        cdef int32_t index = self.keep(height, width)
        if index < known:
            return index
        cdef double* turned = &self.values[self.end]
        for b in range(width):
            for a in range(height):
                turned[b * height + a] = table[a * width + b]
        cdef int32_t mirror = self.keep(width, height)
        self.layout[index, 3], self.layout[mirror, 3] = mirror, index
        return index

    cdef int32_t keep(self, Py_ssize_t height, Py_ssize_t width) noexcept nogil:
        """The index of the table that lies after the last. It stays there if it is new."""
        cdef const double* table = &self.values[self.end]
        cdef size_t size = height * width * sizeof(double)
        cdef uint64_t key = hashed(table, height * width), mask = self.slots.shape[0] - 1, slot = key & mask
        cdef int32_t index
        while self.slots[slot]:
            index = <int32_t>self.slots[slot] - 1
            if (self.slots[slot] >> 32 == key >> 32 and self.layout[index, 1] == height
                    and self.layout[index, 2] == width
                    and memcmp(&self.values[self.layout[index, 0]], table, size) == 0):
                return index
            slot = (slot + 1) & mask
        index = <int32_t>self.count
        self.slots[slot] = (key >> 32 << 32) + index + 1
        self.layout[index, 0], self.layout[index, 1], self.layout[index, 2] = self.end, height, width
        self.end += height * width
        self.count += 1
        return index


cdef inline uint64_t hashed(const double* values, Py_ssize_t count) noexcept nogil:
    cdef uint64_t bits, key = count
    cdef Py_ssize_t i
    for i in range(count):
        memcpy(&bits, values + i, 8)
        key = (key ^ bits ^ (key >> 32)) * 0x9E3779B97F4A7C15ULL
    key = (key ^ (key >> 32)) * 0x9E3779B97F4A7C15ULL
    return key ^ (key >> 32)
