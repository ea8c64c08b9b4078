#pragma once

#include "bindings.hpp"
#include "poise/learners/learner.hpp"

namespace poise::python {

/// Pickles an object as (its constructor's arguments, the state's format, the state's fields).
/// `arguments(object)` gives the first, and `make(arguments)` builds a new object from it.
template <class Class, class Arguments, class Make>
void define_pickle(Class& bound, Arguments arguments, Make make) {
  using Type = typename Class::Type;
  bound.def("__getstate__", [=](Type& self) {
    State state;
    Fields saving = Fields::saving_to(state);
    self.visit(saving);
    nb::dict fields;
    for (const auto& [name, values] : state.fields) fields[name.c_str()] = to_array(values);
    return Tuple(nb::make_tuple(arguments(self), state.version, fields));
  });
  bound.def("__setstate__", [=](Type& self, const Tuple& saved) {
    State state{.version = nb::cast<int>(saved[1]), .fields = {}};
    Fields loading = Fields::loading_from(state);
    for (const auto& [name, values] : nb::cast<nb::dict>(saved[2])) {
      state.fields[nb::cast<std::string>(name)] = Numbers(values, "a saved field").copy();
    }
    Type restored = make(nb::cast<nb::tuple>(saved[0]));
    if constexpr (std::is_base_of_v<Learner, Type>) {
      restored.load(state);
    } else {
      restored.visit(loading);
    }
    new (&self) Type(std::move(restored));
  });
}

}  // namespace poise::python
