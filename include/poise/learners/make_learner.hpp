#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "poise/learners/learner.hpp"
#include "poise/learners/mirror_step.hpp"

namespace poise {

/// "mirror-descent", "optimistic", "mirror-prox", "value-only", "conditional-gradient", "greedy",
/// "mann", "halpern" and "follow-the-leader".
std::vector<std::string_view> learner_names();

/// The learner of that name. "value-only" probes every coordinate. Refuses a step or a mirror that
/// it has no use for.
std::unique_ptr<Learner> make_learner(std::string_view name, SetPtr over,
                                      MirrorOptions options = {});

}  // namespace poise
