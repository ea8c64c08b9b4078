// Vectors in and out through the buffer protocol, which costs a fraction of nanobind's ndarray.
#include <algorithm>

#include "bindings.hpp"

namespace poise::python {
namespace {

// Looked up at first use and never released, as it may be needed while the interpreter shuts down.
// The GIL guards `cached`; a static initialiser could deadlock on the import.
nb::handle imported(nb::handle& cached, const char* module, const char* name) {
  if (!cached.is_valid()) cached = nb::object(nb::module_::import_(module).attr(name)).release();
  return cached;
}

}  // namespace

Array to_array(In values) {
  static nb::handle empty;
  auto array = nb::steal<Array>(imported(empty, "numpy", "empty")(values.size()).release());
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error();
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

bool Numbers::borrow(nb::handle source) {
  if (PyObject_CheckBuffer(source.ptr()) == 0) return false;
  if (PyObject_GetBuffer(source.ptr(), &buffer_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return false;
  }
  // NumPy marks an unaligned or byte-swapped array by a prefix to the format.
  if (buffer_.ndim <= 1 && std::string_view(buffer_.format) == "d") return true;
  PyBuffer_Release(&buffer_);
  return false;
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
