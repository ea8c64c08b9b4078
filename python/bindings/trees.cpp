#include "bindings.hpp"

namespace poise::python {

void bind_trees(nb::module_& /*module*/) {}

}  // namespace poise::python
