// The rules that `make_expert_rule` chooses among; `ExpertOptions` describes them.
#pragma once

#include <cstdint>

#include "poise/learners/expert_rule.hpp"

namespace poise {

std::unique_ptr<ExpertRule> make_ml_poly(Index experts);
std::unique_ptr<ExpertRule> make_multi_memory(Index experts);

enum class Exponential : std::uint8_t { hedge, adahedge, fixed_share };

std::unique_ptr<ExpertRule> make_exponential(Index experts, Exponential kind,
                                             const ExpertOptions& options);

}  // namespace poise
