// The learners that look at the curvature of an imitation loss. The loss must outlive them.
#pragma once

#include "control/imitation_loss.hpp"

namespace poise {

/// Follows the leader of a weighted sum of all losses. Round n counts n times, so the early
/// policies are soon outgrown. Each loss is divided by how much wider its targets, or its typical
/// feature, range than the expert's, so one episode that flies off cannot swamp the others. Neither
/// weight moves an equilibrium. The objective must hold the expert's own examples at first.
std::unique_ptr<Learner> balanced_leader(const Objective& objective, In x0);

/// Mirror descent in the Euclidean norm, or in that of `metric`, a features by features matrix.
/// With no `step`, step n is 1 / sqrt(n) of the one that the loss's curvature allows.
std::unique_ptr<Learner> curved_descent(ImitationLoss& loss, In x0, const Vector& metric,
                                        std::optional<double> step);

}  // namespace poise
