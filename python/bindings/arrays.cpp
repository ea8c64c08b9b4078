// Vectors in and out through the buffer protocol, which costs a fraction of nanobind's ndarray.
#include <algorithm>

#include "tensor.hpp"

namespace poise::python {
namespace {

// Looked up at first use and never released, as it may be needed while the interpreter shuts down.
// The GIL guards `cached`; a static initialiser could deadlock on the import.
nb::handle imported(nb::handle& cached, const char* module, const char* name) {
  if (!cached.is_valid()) cached = nb::object(nb::module_::import_(module).attr(name)).release();
  return cached;
}

// Opens a new array, which `buffer` then keeps alive.
void open_new(nb::handle shape, Py_buffer& buffer) {
  static nb::handle empty;
  const nb::object array = imported(empty, "numpy", "empty")(shape);
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE | PyBUF_ND) != 0) {
    throw nb::python_error();
  }
}

// Opens `source` if it is a contiguous float64 array with at most `dimensions`.
bool open_doubles(nb::handle source, int dimensions, Py_buffer& buffer) {
  if (PyObject_CheckBuffer(source.ptr()) == 0) return false;
  if (PyObject_GetBuffer(source.ptr(), &buffer, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return false;
  }
  // NumPy marks an unaligned or byte-swapped array by a prefix to the format. A masked array's
  // buffer has the numbers under its mask.
  if (buffer.ndim <= dimensions && std::string_view(buffer.format) == "d" &&
      std::string_view(Py_TYPE(source.ptr())->tp_name) != "MaskedArray") {
    return true;
  }
  PyBuffer_Release(&buffer);
  return false;
}

}  // namespace

Array to_array(In values) {
  Py_buffer buffer;
  open_new(nb::int_(values.size()), buffer);
  auto array = nb::borrow<Array>(buffer.obj);
  std::copy(values.begin(), values.end(), static_cast<double*>(buffer.buf));
  PyBuffer_Release(&buffer);
  return array;
}

Numbers::Numbers(nb::handle source, const char* name) {
  if (borrow(source)) return;
  static nb::handle as_vector;
  if (!borrow(imported(as_vector, "poise._arrays", "as_vector")(source, name))) {
    throw InvalidArgument(std::string(name) + " cannot be read as float64 numbers");
  }
}

bool Numbers::borrow(nb::handle source) { return open_doubles(source, 1, buffer_); }

Tensor::Tensor(nb::handle source, const char* name) {
  if (open_doubles(source, PyBUF_MAX_NDIM, buffer_)) return;
  static nb::handle as_tensor;
  const nb::object converted = imported(as_tensor, "poise._arrays", "as_tensor")(source, name);
  if (!open_doubles(converted, PyBUF_MAX_NDIM, buffer_)) {
    throw InvalidArgument(std::string(name) + " cannot be read as float64 numbers");
  }
}

Tensor::Tensor(const Tensor& like, int dimensions) {
  if (dimensions == 1) {
    open_new(nb::int_(like.length(0)), buffer_);
    return;
  }
  nb::list shape;
  for (int axis = 0; axis < dimensions; ++axis) shape.append(like.length(axis));
  open_new(shape, buffer_);
}

Array Tensor::result() const {
  if (dimensions() == 0) return nb::borrow<Array>(nb::float_(view().front()));
  return nb::borrow<Array>(buffer_.obj);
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
