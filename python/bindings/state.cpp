#include "state.hpp"

#include <bit>

namespace poise::python {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Convert>
Tuple state_of(Stateful& object, Convert convert) {
  const nb::dict saved;
  Fields fields = Fields::saving_to(
      [&](const std::string& name, In values) { saved[nb::str(name.c_str())] = convert(values); });
  object.visit(fields);
  return nb::make_tuple(state_version, saved);
}

}  // namespace

GivenState::GivenState(nb::handle saved) {
  if (nb::len(saved) != 2 || !nb::try_cast(saved[0], view_.version) ||
      !nb::isinstance<nb::dict>(saved[1])) {
    throw InvalidArgument("this is not a saved state; give what save() returned");
  }
  for (const auto& [name, values] : nb::cast<nb::dict>(saved[1])) {
    In& field = view_.fields[nb::str(name).c_str()];
    if (nb::isinstance<nb::bytes>(values) && nb::len(values) % sizeof(double) == 0) {
      const auto bytes = nb::borrow<nb::bytes>(values);
      field = {static_cast<const double*>(bytes.data()), bytes.size() / sizeof(double)};
    } else {
      field = arrays_.emplace_back(values, "a saved field").view();
    }
  }
}

Tuple saved_state(Stateful& object) { return state_of(object, to_array); }

Tuple packed_state(Stateful& object) {
  return state_of(object, [](In values) { return nb::bytes(values.data(), values.size_bytes()); });
}

}  // namespace poise::python
