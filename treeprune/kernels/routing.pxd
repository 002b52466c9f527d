# The layout of Router, for the kernel that extends it.

cdef class Router:
    cdef const double[:, :] values
    cdef const double[::1] threshold, weight
    cdef const int[::1] column, first_child, n_children, gap, fallback, codes, code_branches
    cdef const long long[::1] code_starts

    cdef Py_ssize_t branch(self, Py_ssize_t node, Py_ssize_t row) noexcept nogil
