// A `State` as Python holds it: the format's version, and a dictionary of arrays.
#pragma once

#include "bindings.hpp"
#include "poise/core/state.hpp"

namespace poise::python {

inline Tuple from_state(const State& state) {
  const nb::dict fields;
  for (const auto& [name, values] : state.fields) fields[name.c_str()] = to_array(values);
  return nb::make_tuple(state.version, fields);
}

inline State to_state(nb::handle saved) {
  State state;
  if (nb::len(saved) != 2 || !nb::try_cast(saved[0], state.version) ||
      !nb::isinstance<nb::dict>(saved[1])) {
    throw InvalidArgument("this is not a saved state; give what save() returned");
  }
  for (const auto& [name, values] : nb::cast<nb::dict>(saved[1])) {
    state.fields[nb::str(name).c_str()] = Numbers(values, "a saved field").copy();
  }
  return state;
}

/// Objects that learn pickle as their constructor's arguments and their state.
template <class Class, class Arguments>
void define_by_state(Class& bound, Arguments arguments) {
  using Type = Class::Type;
  bound.def("__reduce__", [=](nb::pointer_and_handle<Type> self) {
    return Tuple(nb::make_tuple(self.h.type(), arguments(*self.p), from_state(self.p->save())));
  });
  bound.def(
      "save", [](Type& self) { return from_state(self.save()); },
      "What has been learnt, as plain data: the format's version, and a dictionary of arrays.");
  bound.def(
      "load", [](Type& self, const Tuple& saved) { self.load(to_state(saved)); }, "saved"_a,
      "Carry on from what an object with the same arguments saved.");
  // nanobind would take a method defined under this name for a constructor.
  bound.attr("__setstate__") = bound.attr("load");
}

}  // namespace poise::python
