#include "control/refit_learners.hpp"

#include "core/check.hpp"
#include "poise/control/settle.hpp"
#include "poise/learners/response_learners.hpp"

namespace poise {

std::unique_ptr<Learner> make_refit_learner(std::string_view method, std::optional<double> damping,
                                            const SetPtr& over, In x0, bool exact) {
  if (method == "damped") {
    const double share = damping.value_or(0.5);
    if (!(share > epsilon && share <= 1)) {
      refuse("damping is ", share, "; it must be above 0 and at most 1, which is no damping");
    }
    return std::make_unique<Mann>(over, x0, 1 - share);
  }
  if (damping) refuse("only the method \"damped\" takes a damping; choose it, or leave that out");
  if (method == "auto") return std::make_unique<Settle>(over, x0, exact);
  if (method == "greedy") return std::make_unique<Greedy>(over, x0);
  if (method == "follow-the-leader") return std::make_unique<FollowTheLeader>(over, x0);
  return nullptr;
}

}  // namespace poise
