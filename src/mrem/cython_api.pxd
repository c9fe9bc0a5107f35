# mrem's kernels, on the caller's own buffers. docs/embedding.md has the contract.
#
# The weights are CSR. similarity is k×k, thresholds is n×k, and a state holds codes from 0 to k − 1.
# Only `is_valid` checks anything. `scratch` has at least k·(k + 1) entries, and belongs to one thread.
from libc.stdint cimport int32_t, int64_t

# Whether the shapes and indices agree, the state is permitted, and the weights suit the moves below:
# sorted rows, symmetric, with no diagonal.
cdef bint is_valid(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                   const double[:, ::1] similarity, const double[:, ::1] thresholds,
                   const int32_t[::1] state) noexcept nogil

# For any weights, asymmetric ones and a diagonal included.
cdef double energy(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                   const double[:, ::1] similarity, const double[:, ::1] thresholds,
                   const int32_t[::1] state) noexcept nogil

# Move one neuron to its best state, in place. Return the change of energy, which is 0 if it stays.
cdef double update(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                   const double[:, ::1] similarity, const double[:, ::1] thresholds, int32_t[::1] state,
                   Py_ssize_t neuron, double[::1] scratch) noexcept nogil

# The same under MAREN's rule: to the better of the two adjacent states.
cdef double step(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                 const double[:, ::1] similarity, const double[:, ::1] thresholds, int32_t[::1] state,
                 Py_ssize_t neuron, double[::1] scratch) noexcept nogil

# Update each neuron in turn. Return the change of energy, which is 0 if the state is stable.
cdef double sweep(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] weights,
                  const double[:, ::1] similarity, const double[:, ::1] thresholds, int32_t[::1] state,
                  double[::1] scratch) noexcept nogil
