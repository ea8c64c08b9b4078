#include <cmath>

#include "core/check.hpp"
#include "learners/expert_rules.hpp"

namespace poise {

std::unique_ptr<ExpertRule> make_expert_rule(Index experts, const ExpertOptions& options) {
  if (experts == 0) refuse("there are no experts; give at least one");
  const std::string& method = options.method;
  std::unique_ptr<ExpertRule> rule;
  if (method == "multi-memory") rule = make_multi_memory(experts);
  if (method == "ml-poly") rule = make_ml_poly(experts);
  if (method == "hedge") rule = make_exponential(experts, Exponential::hedge, options);
  if (method == "adahedge") rule = make_exponential(experts, Exponential::adahedge, options);
  if (method == "fixed-share") rule = make_exponential(experts, Exponential::fixed_share, options);
  if (!rule) {
    refuse("there is no method '", method,
           "'; choose multi-memory, ml-poly, hedge, adahedge or fixed-share");
  }

  if (!options.step.tuning_free() && method != "hedge" && method != "fixed-share") {
    refuse(method, " takes no step; leave it out, or choose hedge or fixed-share");
  }
  if (const auto share = options.share) {
    if (method != "fixed-share") refuse(method, " takes no share; choose fixed-share");
    if (std::isnan(*share) || *share <= 0 || *share >= 1)
      refuse("share is ", *share, "; it must lie between 0 and 1");
  }
  return rule;
}

}  // namespace poise
