# Euler steps of the Hopfield–Tank network, in O(n³) each. Entry [x, i] is city x at position i.

cdef struct Settings:
    double A, B, C, D, m, tau, gain, dt, noise


def tank_steps(const double[:, ::1] distances, double[:, ::1] potentials, const double[:, ::1] settings,
               const double[:, :, ::1] kicks):
    """Take a step for each row of `settings`, in place. `kicks` holds unit normal noise, or nothing."""
    cdef Py_ssize_t step, x, i, n = distances.shape[0]
    cdef Py_ssize_t width = (n + LANES - 1) // LANES * LANES
    cdef double[:, ::1] outputs = np.empty((n, n)), beside = np.zeros((n, width))
    cdef double[::1] rows = np.empty(n), columns = np.empty(n), pull = np.empty(width)
    cdef double total, offset
    cdef double* u
    cdef double* v
    cdef Settings s
    with nogil:
        for step in range(settings.shape[0]):
            s = (<const Settings*>&settings[step, 0])[0]
            activate(&potentials[0, 0], &outputs[0, 0], n * n, s.gain)
            columns[:], total = 0, 0
            for x in range(n):
                v = &outputs[x, 0]
                add_scaled(&columns[0], v, 1, n)
                for i in range(1, n - 1):
                    beside[x, i] = v[i - 1] + v[i + 1]
                beside[x, 0], beside[x, n - 1] = v[n - 1] + v[1 % n], v[(n + n - 2) % n] + v[0]
            rows[:] = 0
            for i in range(n):
                total += columns[i]
                for x in range(n):
                    rows[x] += outputs[x, i]
            for x in range(n):
                weigh_rows(&distances[x, 0], &beside[0, 0], &pull[0], n, width)
                u, v, offset = &potentials[x, 0], &outputs[x, 0], s.A * rows[x] + s.C * (total - s.m)
                for i in range(n):
                    u[i] += s.dt * ((s.A + s.B) * v[i] - u[i] * (1 / s.tau) - offset - s.B * columns[i]
                                    - s.D * pull[i])
            if kicks.shape[0]:
                add_scaled(&potentials[0, 0], &kicks[step, 0, 0], s.noise * sqrt(s.dt), n * n)


cdef inline void weigh_rows(const double* weights, const double* rows, double* out, Py_ssize_t count,
                            Py_ssize_t width) noexcept nogil:
    """A vector times a matrix whose width is a multiple of LANES."""
    cdef double[LANES] sums
    cdef Py_ssize_t block, y, lane
    for block in range(width // LANES):
        for lane in range(LANES):
            sums[lane] = 0
        for y in range(count):
            for lane in range(LANES):
                sums[lane] += weights[y] * rows[y * width + block * LANES + lane]
        for lane in range(LANES):
            out[block * LANES + lane] = sums[lane]


cdef inline void activate(const double* u, double* v, Py_ssize_t count, double gain) noexcept nogil:
    """v = (1 + tanh(gain·u)) / 2, to within 1e-13. The C library's tanh does not vectorise."""
    cdef Py_ssize_t i
    cdef double x
    for i in range(count):
        x = min(max(-2 * gain * u[i], -64), 64) * (1.0 / 256)
        x = 1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x * (1.0 / 720))))))
        x *= x
        x *= x
        x *= x
        v[i] = x * x
    for i in range(count):  # Two short chains of products overlap better than a long one.
        x = v[i] * v[i]
        x *= x
        x *= x
        v[i] = 1 / (1 + x * x)
