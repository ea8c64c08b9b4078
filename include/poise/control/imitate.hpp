// Online imitation learning (Cheng et al., Appendix F). The loss of a policy y in the world that x
// creates is its mean disagreement with the expert on the states that x visits. An equilibrium is a
// policy that is optimal on its own distribution (their Proposition 14).
#pragma once

#include "poise/control/linear_quadratic.hpp"
#include "poise/control/refit.hpp"
#include "poise/control/simulator.hpp"
#include "poise/control/tabular_mdp.hpp"

namespace poise {

/// The most features, and for a softmax policy the most features times actions.
inline constexpr Index most_fitted_weights = 2048;

struct ImitationOptions {
  /// "auto", "cloning", "dagger", "greedy", "damped", "aggrevate", "gradient" or "mirror-descent".
  std::string method = "auto";
  /// By default softmax on a tabular MDP, and otherwise linear.
  std::optional<PolicyKind> policy = {};
  /// By default 10 on a simulator. On an exact model 100, or for "auto" up to 1000.
  std::optional<Index> rounds = {};
  /// The loss is the mean over states plus ridge |weights|^2 / 2. By default the ridge acts on
  /// standardised features, so their units and origins do not matter; a linear system has none.
  std::optional<double> ridge = {};
  /// For "dagger" and "aggrevate": in round n the expert acts with chance mixing^n.
  double mixing = 0;
  /// For "damped"; by default 1/2.
  std::optional<double> damping = {};
  /// For "gradient" and "mirror-descent": a constant step, in place of one that follows the loss's
  /// curvature and falls as 1 / sqrt(n).
  std::optional<double> step = {};
  /// The first weights; by default behaviour cloning's.
  Vector x0 = {};
  /// Whether to spend further refits on the verdict of `retrain`. It needs an exact model and the
  /// default method.
  bool stability = false;
  /// On a simulator every round is played unless a tolerance is given.
  StopRule stop = {};
  Observer observer = {};
};

/// A policy, as it was played and measured.
struct ImitationRound {
  Vector weights;
  double expert_share = 0;
  /// How far the best fit to its states lies from the weights, and how much less that fit loses.
  double residual = infinity;
  Estimate gap = {};
  Estimate reward = {};
  /// So far.
  Index expert_queries = 0;
};

/// `x` is the policy's weights. An empty figure is one that the run was stopped before measuring.
struct ImitationResult : RefitResult {
  Policy policy = {};
  /// The policy's loss on its own states, less that of the best policy for those states.
  std::optional<Estimate> gap = {};
  /// The sum of the rounds' gaps.
  Estimate dynamic_regret = {};
  /// Expected returns.
  std::optional<Estimate> reward = {};
  std::optional<Estimate> expert_reward = {};
  std::optional<Estimate> cloning_reward = {};
  Index expert_queries = 0;
  std::vector<ImitationRound> rounds = {};
};

/// From sampled episodes; see `rollouts_of`.
ImitationResult imitate(const RolloutSource& source, const RolloutOptions& rollouts = {},
                        const ImitationOptions& options = {});

/// Exactly. `expert` holds probabilities by state and action, and `features` a row for each state.
ImitationResult imitate(const TabularMDP& mdp, In expert, const Matrix& features,
                        const ImitationOptions& options = {});

/// Exactly. The expert plays u = -gain x, and the learner sees only `features` times x. A return is
/// minus the cost.
ImitationResult imitate(const LinearQuadratic& system, const Matrix& gain, const Matrix& features,
                        const ImitationOptions& options = {});

}  // namespace poise
