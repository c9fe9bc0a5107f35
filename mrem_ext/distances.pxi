# Distances from a few points to many, which are stored in tiles: [tile, axis, point].

NORMS = ("sqeuclidean", "euclidean", "manhattan", "chebyshev", "hamming")

cdef enum:
    SQEUCLIDEAN, EUCLIDEAN, MANHATTAN, CHEBYSHEV, HAMMING

cdef enum:
    TILE = 128  # The most points in a tile.


def tiled(points):
    count = len(points) // TILE + 1
    tiles = np.zeros((count, (len(points) // count // LANES + 1) * LANES, points.shape[1]))
    tiles.reshape(-1, points.shape[1])[:len(points)] = points
    return np.ascontiguousarray(tiles.transpose(0, 2, 1))


def distance_rows(const double[:, ::1] queries, const double[:, :, ::1] tiles, norm):
    """A row for each query, with padding at its end."""
    cdef Py_ssize_t t, q, d = queries.shape[1], width = tiles.shape[2]
    cdef double[:, ::1] rows = np.empty((queries.shape[0], tiles.shape[0] * width))
    cdef int kind = NORMS.index(norm)
    with nogil:
        for t in range(tiles.shape[0]):
            for q in range(queries.shape[0]):
                tile_distances(&queries[q, 0], &tiles[t, 0, 0], &rows[q, t * width], d, width, kind)
    return rows.base


cdef inline void tile_distances(const double* query, const double* tile, double* out, Py_ssize_t d,
                                Py_ssize_t width, int kind) noexcept nogil:
    """The constant arguments make the compiler write a loop for each norm."""
    cdef double[TILE] sums
    cdef Py_ssize_t i
    if kind == MANHATTAN:
        fold_axes(query, tile, sums, d, width, MANHATTAN)
    elif kind == CHEBYSHEV:
        fold_axes(query, tile, sums, d, width, CHEBYSHEV)
    elif kind == HAMMING:
        fold_axes(query, tile, sums, d, width, HAMMING)
    else:
        fold_axes(query, tile, sums, d, width, SQEUCLIDEAN)
    for i in range(width):
        out[i] = sqrt(sums[i]) if kind == EUCLIDEAN else sums[i] / d if kind == HAMMING else sums[i]


cdef inline void fold_axes(const double* query, const double* tile, double* sums, Py_ssize_t d,
                           Py_ssize_t width, int kind) noexcept nogil:
    """Four axes at a time, so that `sums` is seldom stored."""
    cdef Py_ssize_t axis, i
    for i in range(width):
        sums[i] = term(query[0] - tile[i], kind)
    for axis in range(1, 1 + (d - 1) % 4):
        for i in range(width):
            sums[i] = fold(sums[i], term(query[axis] - tile[axis * width + i], kind), kind)
    for axis in range((d - 1) // 4):
        fold_four(query + d - 4 * axis - 4, tile + (d - 4 * axis - 4) * width, sums, width, kind)


cdef inline void fold_four(const double* query, const double* tile, double* sums, Py_ssize_t width,
                           int kind) noexcept nogil:
    cdef double a = query[0], b = query[1], c = query[2], d = query[3], first, second
    cdef Py_ssize_t i
    for i in range(width):
        first = fold(term(a - tile[i], kind), term(b - tile[width + i], kind), kind)
        second = fold(term(c - tile[2 * width + i], kind), term(d - tile[3 * width + i], kind), kind)
        sums[i] = fold(sums[i], fold(first, second, kind), kind)


cdef inline double term(double gap, int kind) noexcept nogil:
    if kind == HAMMING:
        return 1.0 if gap != 0 else 0.0
    return gap * gap if kind == SQEUCLIDEAN else fabs(gap)


cdef inline double fold(double a, double b, int kind) noexcept nogil:
    return (a if a > b else b) if kind == CHEBYSHEV else a + b
