#include "poise/learners/learner.hpp"

#include "core/check.hpp"

namespace poise {
namespace {

void read(Learner& learner, const State& state) {
  Fields fields = Fields::loading_from(state);
  learner.visit(fields);
}

}  // namespace

double Learner::tell_loss(Loss& loss) {
  Vector gradient(ask().size());
  loss.gradient(ask(), gradient);
  return tell(gradient);
}

State Learner::save() {
  State state;
  Fields fields = Fields::saving_to(state);
  visit(fields);
  return state;
}

void Learner::load(const State& state) {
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
