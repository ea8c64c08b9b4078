#include "bindings.hpp"

namespace poise::python {

void bind_traffic(nb::module_& /*module*/) {}

}  // namespace poise::python
