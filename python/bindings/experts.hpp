#pragma once

#include "poise/learners/expert_rule.hpp"
#include "step.hpp"

namespace poise::python {

inline ExpertOptions expert_options(const std::optional<std::string>& method, nb::handle step,
                                    std::optional<double> share) {
  ExpertOptions options{.step = to_step(step), .share = share};
  if (method) options.method = *method;
  return options;
}

}  // namespace poise::python
