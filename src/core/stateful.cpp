#include "poise/core/stateful.hpp"

#include <set>

#include "core/check.hpp"

namespace poise {
namespace {

void read(Stateful& object, const StateView& state) {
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

void Stateful::load_view(const StateView& state) {
  const State before = save();
  try {
    restore(state);
  } catch (const InvalidArgument&) {
    read(*this, before.view());
    throw;
  }
}

void Stateful::restore(const StateView& state) {
  std::set<std::string> known;
  Fields names = Fields::saving_to([&](const std::string& name, In) { known.insert(name); });
  visit(names);
  for (const auto& [name, values] : state.fields) {
    if (!known.contains(name)) {
      refuse("the saved state has an unknown field '", name,
             "'; load it into the same kind of learner that saved it");
    }
    check_vector(values, values.size(), concat("the saved field '", name, "'"));
  }
  read(*this, state);
}

}  // namespace poise
