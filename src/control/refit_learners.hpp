#pragma once

#include "poise/learners/learner.hpp"

namespace poise {

/// "auto", "greedy", "damped" or "follow-the-leader"; null for any other name.
std::unique_ptr<Learner> make_refit_learner(std::string_view method, std::optional<double> damping,
                                            const SetPtr& over, In x0, bool exact);

}  // namespace poise
