#include "poise/learners/make_learner.hpp"

#include <array>

#include "core/check.hpp"
#include "poise/learners/conditional_gradient.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/learners/response_learners.hpp"
#include "poise/learners/value_only.hpp"

namespace poise {
namespace {

template <class Kind>
std::unique_ptr<Learner> make(SetPtr over, MirrorOptions options) {
  if constexpr (std::is_same_v<Kind, ValueOnly>) {
    return std::make_unique<Kind>(std::move(over), std::move(options),
                                  ProbeOptions{.directions = INT32_MAX});
  } else if constexpr (std::is_constructible_v<Kind, SetPtr, MirrorOptions>) {
    return std::make_unique<Kind>(std::move(over), std::move(options));
  } else {
    if (dynamic_cast<const Euclidean*>(options.mirror.get()) == nullptr) {
      refuse("this learner takes no mirror; leave it out");
    }
    if constexpr (std::is_same_v<Kind, ConditionalGradient>) {
      return std::make_unique<Kind>(std::move(over), options.x0, std::move(options.step));
    } else {
      if (!options.step.tuning_free()) refuse("this learner takes no step; leave it out");
      return std::make_unique<Kind>(std::move(over), options.x0);
    }
  }
}

struct Named {
  std::string_view name;
  std::unique_ptr<Learner> (*make)(SetPtr, MirrorOptions);
};

constexpr std::array<Named, 9> learners{{
    {"mirror-descent", make<MirrorDescent>},
    {"optimistic", make<Optimistic>},
    {"mirror-prox", make<MirrorProx>},
    {"value-only", make<ValueOnly>},
    {"conditional-gradient", make<ConditionalGradient>},
    {"greedy", make<Greedy>},
    {"mann", make<Mann>},
    {"halpern", make<Halpern>},
    {"follow-the-leader", make<FollowTheLeader>},
}};

}  // namespace

std::vector<std::string_view> learner_names() {
  std::vector<std::string_view> names;
  names.reserve(learners.size());
  for (const Named& learner : learners) names.push_back(learner.name);
  return names;
}

std::unique_ptr<Learner> make_learner(std::string_view name, SetPtr over, MirrorOptions options) {
  std::string known;
  for (const Named& learner : learners) {
    if (learner.name == name) return learner.make(std::move(over), std::move(options));
    known += concat(known.empty() ? "" : ", ", learner.name);
  }
  refuse("there is no learner '", name, "'; choose one of ", known);
}

}  // namespace poise
