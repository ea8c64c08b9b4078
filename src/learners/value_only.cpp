#include "poise/learners/value_only.hpp"

#include "core/check.hpp"
#include "core/random.hpp"

namespace poise {

ValueOnly::ValueOnly(SetPtr over, MirrorOptions options, ProbeOptions probes)
    : step_(std::move(over), std::move(options)),
      probes_(probes),
      slopes_(step_.set()),
      estimate_(step_.set()->dim()) {
  if (probes.directions == 0) refuse("directions is 0; ValueOnly needs at least 1");
}

double ValueOnly::tell(In /*gradient*/) {
  refuse("ValueOnly needs the loss's values, not a gradient; with gradients, use MirrorDescent");
}

double ValueOnly::tell_loss(Loss& loss) {
  return tell_values([&](In y) { return loss.value(y); });
}

double ValueOnly::tell_values(const Slopes::Function& loss) {
  if (probes_.directions >= estimate_.size()) {
    slopes_.gradient(loss, ask(), estimate_);
  } else {
    slopes_.sampled_gradient(loss, ask(), probes_.directions,
                             substream(probes_.seed, step_.count()), estimate_);
  }
  check_vector(estimate_, estimate_.size(), "the slope between the loss's values");
  step_.advance(estimate_, step_.point());
  return 1;
}

}  // namespace poise
