#include "callback.hpp"

#include <algorithm>

#include "poise/core/interrupt.hpp"

namespace poise::python {
namespace {

struct KeyboardInterrupt : nb::python_error, Interrupt {
  explicit KeyboardInterrupt(nb::python_error&& error) : nb::python_error(std::move(error)) {}
};

void release(nb::object* function) {
  const nb::gil_scoped_acquire gil;
  delete function;
}

}  // namespace

Callback::Callback(nb::handle function, const char* result)
    : function_(new nb::object(nb::borrow(function)), release), result_(result) {
  if (PyCallable_Check(function.ptr()) == 0) {
    throw InvalidArgument(std::string(result) + " must come from a function, not from " +
                          nb::repr(function.type()).c_str());
  }
}

void pass_on(nb::python_error&& error) {
  if (error.matches(PyExc_KeyboardInterrupt)) throw KeyboardInterrupt(std::move(error));
  throw std::move(error);
}

void Callback::copy_result(nb::handle result, Out out) const {
  const Numbers numbers(result, result_);
  const In values = numbers.view();
  if (values.size() != out.size()) {
    throw InvalidArgument(std::string(result_) + " has " + std::to_string(values.size()) +
                          " entries; it must have " + std::to_string(out.size()));
  }
  std::copy(values.begin(), values.end(), out.begin());
}

}  // namespace poise::python
