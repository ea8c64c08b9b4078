#include "poise/problems/checked_loss.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {

CheckedLoss::CheckedLoss(const Problem& problem)
    : set_(problem.set()),
      offers_(problem.traits().offers),
      loss_(problem.make_loss()),
      minimizer_(set_, problem.traits()),
      response_(set_->center()),
      trial_(response_) {}

void CheckedLoss::query(In x, Index round) {
  responded_ = false;
  loss_->query(x, round);
  // Where the inner solve starts. Near an equilibrium the best response is near the decision.
  copy(x, response_);
}

void CheckedLoss::restore(In summary) {
  responded_ = false;
  loss_->restore(summary);
}

double CheckedLoss::value(In y) {
  const double result = loss_->value(y);
  if (!std::isfinite(result))
    refuse("the loss is ", result, "; it must be finite on the whole set");
  return result;
}

void CheckedLoss::gradient(In y, Out g) {
  loss_->gradient(y, g);
  check_vector(g, y.size(), "the gradient");
}

bool CheckedLoss::best_response(Out y) {
  copy(response(), y);
  if (accuracy_.unbounded) refuse_unbounded();
  return true;
}

In CheckedLoss::response() {
  if (responded_) return response_;
  copy(response_, trial_);
  accuracy_ = minimizer_.minimize(*loss_, trial_);
  if (!all_finite(trial_) || (offers_.best_response && set_->violation(trial_) > 1e-12)) {
    trial_ = checked_point(*set_, trial_, "the best response");
  }
  std::swap(response_, trial_);
  responded_ = true;
  return response_;
}

Measured CheckedLoss::excess(double paid) {
  const double least = value(response());
  if (accuracy_.unbounded) return {.value = infinity, .proved = false};
  const double magnitude = std::abs(paid) + std::abs(least);
  if (offers_.best_response && least - paid > 1e-9 * std::max(magnitude, 1.0)) {
    refuse("the best response has loss ", least, " where the decision itself has ", paid,
           "; a best response must minimise the loss over the set");
  }
  return {std::max(paid - least, 0.0), accuracy_.error, 4 * epsilon * magnitude,
          accuracy_.proved && offers_.value};
}

}  // namespace poise
