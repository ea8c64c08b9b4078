// Arrays in and out through NumPy's C interface, which costs a fraction of nanobind's ndarray. No
// other file includes it.
#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#include <algorithm>
#include <array>

#include "tensor.hpp"

#include <numpy/arrayobject.h>

namespace poise::python {
namespace {

// At first use, so that what needs no array starts without it.
void load_numpy() {
  if (PyArray_ImportNumPyAPI() != 0) throw nb::python_error();
}

PyArrayObject* native(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

nb::object owned(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

nb::object new_array(int dimensions, const npy_intp* shape) {
  load_numpy();
  return owned(PyArray_SimpleNew(dimensions, shape, NPY_DOUBLE));
}

Out entries(nb::handle array) {
  return {static_cast<double*>(PyArray_DATA(native(array))),
          static_cast<Index>(PyArray_NBYTES(native(array))) / sizeof(double)};
}

// `source` as a C-contiguous float64 array. All but plain arrays go to a function of
// poise._arrays, which knows of masks, names what is wrong, and heeds Ctrl-C in a long copy.
nb::object as_doubles(nb::handle source, int most_dimensions, const char* converter,
                      const char* name) {
  constexpr npy_intp short_copy = 1U << 20U;
  load_numpy();
  if (PyArray_CheckExact(source.ptr()) && PyArray_NDIM(native(source)) <= most_dimensions) {
    PyArrayObject* const array = native(source);
    if (PyArray_TYPE(array) == NPY_DOUBLE && PyArray_ISCARRAY_RO(array)) return nb::borrow(source);
    if (PyArray_CanCastSafely(PyArray_TYPE(array), NPY_DOUBLE) != 0 &&
        PyArray_SIZE(array) <= short_copy) {
      return owned(
          PyArray_FromArray(array, PyArray_DescrFromType(NPY_DOUBLE), NPY_ARRAY_CARRAY_RO));
    }
  }
  return nb::module_::import_("poise._arrays").attr(converter)(source, name);
}

}  // namespace

Array to_array(In values) {
  const auto size = static_cast<npy_intp>(values.size());
  nb::object array = new_array(1, &size);
  std::copy_n(values.data(), values.size(), entries(array).data());
  return nb::steal<Array>(array.release());
}

Numbers::Numbers(nb::handle source, const char* name)
    : array_(as_doubles(source, 1, "as_vector", name)), view_(entries(array_)) {}

Tensor::Tensor(nb::handle source, const char* name)
    : array_(as_doubles(source, NPY_MAXDIMS, "as_tensor", name)), view_(entries(array_)) {}

Tensor::Tensor(const Tensor& like, int dimensions)
    : array_(new_array(dimensions, PyArray_DIMS(native(like.array_)))), view_(entries(array_)) {}

Tensor::Tensor(Index size)
    : array_(new_array(1, std::array{static_cast<npy_intp>(size)}.data())),
      view_(entries(array_)) {}

Tensor::Tensor(Index rows, Index columns)
    : array_(new_array(
          2, std::array{static_cast<npy_intp>(rows), static_cast<npy_intp>(columns)}.data())),
      view_(entries(array_)) {}

int Tensor::dimensions() const { return PyArray_NDIM(native(array_)); }

Index Tensor::length(int axis) const {
  return static_cast<Index>(PyArray_DIM(native(array_), axis));
}

Array Tensor::result() const {
  if (dimensions() == 0) return nb::borrow<Array>(nb::float_(view_.front()));
  return nb::borrow<Array>(array_);
}

std::span<const std::uint8_t> bools_in(nb::handle source) {
  load_numpy();
  if (!PyArray_CheckExact(source.ptr())) return {};
  PyArrayObject* const array = native(source);
  if (PyArray_TYPE(array) != NPY_BOOL || PyArray_NDIM(array) != 1 || !PyArray_ISCARRAY_RO(array))
    return {};
  return {static_cast<const std::uint8_t*>(PyArray_DATA(array)),
          static_cast<Index>(PyArray_SIZE(array))};
}

double to_number(nb::handle source, const char* name) {
  if (PyFloat_Check(source.ptr())) return PyFloat_AS_DOUBLE(source.ptr());
  const Numbers numbers(source, name);
  if (numbers.view().size() != 1) {
    throw InvalidArgument(std::string(name) + " has " + std::to_string(numbers.view().size()) +
                          " entries; it must be one number");
  }
  return numbers.view().front();
}

Index to_count(std::int64_t value, const char* name) {
  if (value < 0) {
    throw InvalidArgument(std::string(name) + " is " + std::to_string(value) +
                          "; it cannot be negative");
  }
  return static_cast<Index>(value);
}

}  // namespace poise::python
