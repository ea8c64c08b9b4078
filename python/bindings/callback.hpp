#pragma once

#include <memory>

#include "bindings.hpp"

namespace poise::python {

/// Throws the error; a KeyboardInterrupt as an `Interrupt` too, so that a solve can give its
/// result.
[[noreturn]] void pass_on(nb::python_error&& error);

/// A Python function that C++ may copy, call and destroy without the GIL. It receives vectors as
/// new arrays, which it may keep or change. `result` names what it returns, for messages.
class Callback final {
 public:
  Callback(nb::handle function, const char* result);

  [[nodiscard]] nb::object function() const { return *function_; }

  template <class... Arguments>
  [[nodiscard]] double number(const Arguments&... arguments) const {
    const nb::gil_scoped_acquire gil;
    return to_number(call(arguments...), result_);
  }

  template <class... Arguments>
  void vector(Out out, const Arguments&... arguments) const {
    const nb::gil_scoped_acquire gil;
    copy_result(call(arguments...), out);
  }

 private:
  template <class... Arguments>
  [[nodiscard]] nb::object call(const Arguments&... arguments) const {
    try {
      return (*function_)(convert(arguments)...);
    } catch (nb::python_error& error) {
      pass_on(std::move(error));
    }
  }

  static Array convert(In values) { return to_array(values); }
  static Index convert(Index round) { return round; }
  static double convert(double step) { return step; }
  void copy_result(nb::handle result, Out out) const;

  std::shared_ptr<nb::object> function_;
  const char* result_;
};

/// A `Map` with a name, so that a `Projection` can give back the Python function that it holds.
struct PythonMap {
  Callback callback;
  void operator()(In x, Out image) const { callback.vector(image, x); }
};

}  // namespace poise::python
