#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "poise/learners/step.hpp"
#include "poise/problems/problem.hpp"

namespace poise {

/// An extreme difference quotient, with the pair of points that gives it.
struct Witness {
  double value = 0;
  /// For alpha and gamma these are two y, and `held` is the x of the loss. For beta they are two x,
  /// and `held` is the y. For monotonicity they are two decisions.
  Vector first;
  Vector second;
  Vector held;
};

/// Something that the problem declares and a witness disproves, beyond what rounding explains.
struct Refutation {
  /// "alpha", "beta", "gamma", "mu" or "monotone".
  std::string claim;
  double declared = 0;
  Witness witness;
};

enum class Regime : std::uint8_t {
  contractive,    ///< beta < alpha: one equilibrium, and bounded regret
  non_expansive,  ///< beta = alpha: sublinear regret, but greedy play may cycle
  no_guarantee,   ///< beta > alpha, which does not mean that learning fails
};

std::string_view name(Regime regime);

/// Cheng et al., Proposition 12: on a strongly convex set, an equilibrium at which F is large
/// enough solves the dual inequality too, monotone or not.
struct CurvedSet {
  /// 1 / radius, for a ball.
  double convexity = 0;
  /// convexity |F(x*)| / 2, less the Lipschitz constant of F. The proposition needs at least 0.
  double margin = 0;
  /// Whether the margin rests on estimates.
  bool estimated = true;
};

struct Diagnosis {
  /// Estimates, and each errs on the hopeful side: the true alpha and mu are no larger, and the
  /// true beta and gamma no smaller. A negative mu shows that F is not monotone.
  Witness alpha;
  Witness beta;
  Witness gamma;
  Witness mu;
  std::vector<Refutation> refuted;
  /// The problem's own constants, less those that were refuted.
  Constants known;

  Regime regime = Regime::no_guarantee;
  /// Whether the regime rests on estimates. If not, `known` implies it, or a witness proves it.
  bool estimated = true;
  /// A name for `make_learner`, and its step.
  std::string learner;
  Step step;
  std::optional<CurvedSet> curved_set;

  [[nodiscard]] std::string summary() const;
};

struct DiagnoseOptions {
  /// Pairs of points tried for each constant.
  Index samples = 200;
  std::uint64_t seed = 0;
};

/// Probes a problem, in its first round, for its constants. With values alone nothing is refuted,
/// since the gradients are estimates too.
Diagnosis diagnose(const Problem& problem, const DiagnoseOptions& options = {});

}  // namespace poise
