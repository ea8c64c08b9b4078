#include "poise/core/stateful.hpp"

#include "core/check.hpp"

namespace poise {
namespace {

void read(Stateful& object, const State& state) {
  Fields fields = Fields::loading_from(state);
  object.visit(fields);
}

}  // namespace

State Stateful::save() {
  State state;
  Fields fields = Fields::saving_to(state);
  visit(fields);
  return state;
}

void Stateful::load(const State& state) {
  const State before = save();
  for (const auto& [name, values] : state.fields) {
    if (!before.fields.contains(name)) {
      refuse("the saved state has an unknown field '", name,
             "'; load it into the same kind of learner that saved it");
    }
    check_vector(values, values.size(), concat("the saved field '", name, "'"));
  }
  try {
    read(*this, state);
  } catch (const InvalidArgument&) {
    read(*this, before);
    throw;
  }
}

}  // namespace poise
