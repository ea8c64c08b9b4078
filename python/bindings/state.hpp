// Saved state as Python holds it: the format's version, and a dictionary of fields.
#pragma once

#include "bindings.hpp"
#include "poise/core/stateful.hpp"

namespace poise::python {

/// A view of the caller's saved state, in either form below.
class GivenState final {
 public:
  explicit GivenState(nb::handle saved);
  [[nodiscard]] const StateView& view() const { return view_; }

 private:
  StateView view_;
  std::vector<Numbers> arrays_;
};

/// The state with each field as an array.
Tuple saved_state(Stateful& object);

/// The state with each field as the bytes of its doubles, which pickle far faster than an array.
Tuple packed_state(Stateful& object);

/// Objects that learn pickle as their constructor's arguments and their state.
template <class Class, class Arguments>
void define_by_state(Class& bound, Arguments arguments) {
  using Type = Class::Type;
  bound.def("__reduce__", [=](nb::pointer_and_handle<Type> self) {
    return Tuple(nb::make_tuple(self.h.type(), arguments(*self.p), packed_state(*self.p)));
  });
  bound.def(
      "save", [](Type& self) { return saved_state(self); },
      "What has been learnt, as plain data: the format's version, and a dictionary of arrays.");
  bound.def(
      "load", [](Type& self, const Tuple& saved) { self.load_view(GivenState(saved).view()); },
      "saved"_a, "Carry on from what an object with the same arguments saved.");
  // nanobind would take a method defined as __setstate__ for a constructor.
  bound.attr("__setstate__") = nb::cpp_function(
      [](Type& self, const Tuple& saved) { self.restore(GivenState(saved).view()); },
      nb::is_method());
}

}  // namespace poise::python
