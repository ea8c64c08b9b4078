// What every part's bindings share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <nanobind/typing.h>

#include <cstdint>

#include "poise/core/errors.hpp"
#include "poise/core/types.hpp"

namespace poise::python {

namespace nb = nanobind;
using namespace nb::literals;

/// Any Python object, shown as `ArrayLike` in signatures. `Numbers` converts it, so that a bad one
/// gets a ValueError that says what is wrong.
class ArrayLike : public nb::object {
 public:
  using nb::object::object;
  static constexpr auto Name = nb::detail::const_name("numpy.typing.ArrayLike");
  static bool check_(nb::handle /*any*/) { return true; }
};

/// A float64 NumPy array.
class Array : public ArrayLike {
 public:
  using ArrayLike::ArrayLike;
  static constexpr auto Name = nb::detail::const_name("numpy.typing.NDArray[numpy.float64]");
};

/// A new array with a copy of `values`.
Array to_array(In values);

/// A number or a one-dimensional array of real numbers, as doubles. A contiguous float64 array is
/// read in place. `name` starts any message.
class Numbers final {
 public:
  Numbers(nb::handle source, const char* name);

  [[nodiscard]] In view() const { return view_; }
  [[nodiscard]] Vector copy() const { return {view_.begin(), view_.end()}; }

 private:
  nb::object array_;
  In view_;
};

/// A copy of an optional vector; empty for None.
inline Vector to_vector(nb::handle source, const char* name) {
  return source.is_none() ? Vector() : Numbers(source, name).copy();
}

using MaybeArray = std::optional<ArrayLike>;
inline Vector to_vector(const MaybeArray& source, const char* name) {
  return source ? to_vector(nb::handle(*source), name) : Vector();
}

/// The inverse: None for an empty vector.
inline nb::object from_vector(In values) {
  return values.empty() ? nb::none() : nb::object(to_array(values));
}

/// A real number, also as an array with one entry.
double to_number(nb::handle source, const char* name);

using Tuple = nb::typed<nb::tuple, nb::any, nb::ellipsis>;

/// Objects that are nothing but their constructor's arguments pickle and print as those.
template <class Class, class Arguments>
void define_by_arguments(Class& bound, Arguments arguments) {
  using Type = Class::Type;
  bound.def("__reduce__", [=](nb::pointer_and_handle<Type> self) {
    return Tuple(nb::make_tuple(self.h.type(), arguments(*self.p)));
  });
  bound.def("__repr__", [=](nb::pointer_and_handle<Type> self) {
    const nb::object shown =
        nb::module_::import_("builtins")
            .attr("map")(nb::module_::import_("builtins").attr("repr"), arguments(*self.p));
    return nb::str("{}({})").format(self.h.type().attr("__name__"),
                                    nb::str(", ").attr("join")(shown));
  });
}

/// Refuses a negative count with a ValueError, where nanobind's own conversion gives a TypeError.
Index to_count(std::int64_t value, const char* name);

void bind_core(nb::module_& module);
void bind_tables(nb::module_& module);
void bind_geometry(nb::module_& module);
void bind_constraints(nb::module_& module);
void bind_potentials(nb::module_& module);
void bind_problems(nb::module_& module);
void bind_learners(nb::module_& module);
void bind_loss_learners(nb::module_& module);
void bind_analysis(nb::module_& module);
void bind_streams(const nb::module_& module);
void bind_forecast(nb::module_& module);
void bind_solve(nb::module_& module);
void bind_games(nb::module_& module);
void bind_vi(nb::module_& module);
void bind_trees(nb::module_& module);
void bind_traffic(nb::module_& module);
void bind_control(nb::module_& module);

}  // namespace poise::python
