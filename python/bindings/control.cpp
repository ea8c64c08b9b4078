#include "bindings.hpp"

namespace poise::python {

void bind_control(nb::module_& /*module*/) {}

}  // namespace poise::python
