#include "poise/learners/learner.hpp"

namespace poise {

double Learner::tell_loss(Loss& loss) {
  Vector gradient(ask().size());
  loss.gradient(ask(), gradient);
  return tell(gradient);
}

}  // namespace poise
