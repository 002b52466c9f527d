# The layout of Search, for the kernels that extend it.

cdef class Search:
    cdef const unsigned char[:, :] wanted
    cdef double[:, ::1] gains, split_infos, by_class
    cdef long long[:, ::1] lists
    cdef const double[:, :] values
    cdef unsigned char[::1] is_category, charged, ordered

    cdef long long[::1] starts
    cdef int[::1] rows, channels, width, directions
    cdef double[::1] sizes, weights, amounts, size, weight, impurity, tolerance, targets
    cdef const double[:] emphasis

    cdef bint unweighted, entropy, poisson, fractional, c45, ctree, is_uneven
    cdef Py_ssize_t n_classes
    cdef double least_leaf, min_leaf, slack, gain

    cdef void _enter(self, Py_ssize_t node) noexcept nogil
    cdef void _charge(self, Py_ssize_t column, Py_ssize_t node, double freedom) noexcept nogil
    cdef double _effective_rows(self, Py_ssize_t column, Py_ssize_t node) noexcept nogil
    cdef double _kish_size(self) noexcept nogil
    cdef double _share_kept(self) noexcept nogil
