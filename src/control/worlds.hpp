// Where an imitating policy is played: in a table, a linear system or a simulator.
#pragma once

#include <memory>

#include "control/feature_scales.hpp"
#include "control/objective.hpp"
#include "poise/control/imitate.hpp"

namespace poise {

/// What a policy is fitted to.
struct Lesson {
  PolicyKind policy = PolicyKind::linear;
  /// The expert's advantages, and not its actions.
  bool advantages = false;
  RidgeTerms ridge = {};
  /// The most that will be played.
  Index rounds = 0;
  Poll poll = {};
};

/// How far a round's sampled figures can be trusted. A fit to the round's own episodes flatters
/// the gap, and a fit to other episodes understates it, so the true one lies between the two.
struct SamplingError {
  /// Standard errors, of the gap and of the refit.
  double gap = infinity;
  double refit = infinity;
  /// The gap against a fit to the other half of the episodes, and its standard error.
  double held_out = 0;
  double held_out_error = infinity;
  Index freedom = 0;
};

class ImitationWorld {
 public:
  virtual ~ImitationWorld() = default;

  [[nodiscard]] virtual Objective& objective() = 0;

  /// Plays the weights, makes the objective their loss, and returns their return. Rounds count
  /// from 0, and a visit replaces the data of its own round and any later one.
  virtual Estimate visit(In weights, double expert_share, Index round) = 0;

  /// How large each feature is beside the scores. Call it after the expert's own visit. It refuses
  /// features that a fit cannot resolve.
  virtual Vector survey_features() = 0;
  /// Whether the weights of some features cannot be told to an exact model's tolerance.
  [[nodiscard]] virtual bool has_far_features() const { return false; }

  /// Whether, after this visit and its fit, `rehearse` costs much less than another would.
  [[nodiscard]] virtual bool rehearses() const { return false; }
  /// Moves the weights to nearly their refit: by the true gradient of their loss on their own
  /// states, and the curvature of the last visit. It leaves the same weights in place as a refit.
  virtual void rehearse(Out /*weights*/) {}

  /// The return alone. It may spoil the objective.
  virtual Estimate evaluate(In weights) { return visit(weights, 0, 0); }

  /// For the last visit, to `x`, whose refit is `fitted`. The refit's error is in `units`. Empty
  /// if the world is exact.
  virtual std::optional<SamplingError> sampling_error(In /*x*/, In /*fitted*/,
                                                      const WeightUnits& /*units*/) {
    return {};
  }
  [[nodiscard]] virtual Index expert_queries() const { return 0; }
};

// Each world keeps references to its arguments, except the lesson.
std::unique_ptr<ImitationWorld> tabular_world(const TabularMDP& mdp, In expert,
                                              const Matrix& features, const Lesson& lesson);
std::unique_ptr<ImitationWorld> linear_world(const LinearQuadratic& system, const Matrix& gain,
                                             const Matrix& features, const Lesson& lesson);
std::unique_ptr<ImitationWorld> sampled_world(const RolloutSource& source,
                                              const RolloutOptions& rollouts, const Lesson& lesson);

}  // namespace poise
