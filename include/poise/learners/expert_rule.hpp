#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "poise/core/state.hpp"
#include "poise/learners/step.hpp"

namespace poise {

struct ExpertOptions {
  /// - "ml-poly": weights in proportion to each expert's positive regret, over its sum of squares
  ///   (Gaillard, Stoltz and van Erven).
  /// - "multi-memory": ML-Poly over four ML-Polys that remember for ever and for about 256, 64 and
  ///   16 rounds. It follows a best expert that changes, though no bound on that is proved.
  /// - "hedge": exponential weights.
  /// - "adahedge": those, with the step set by the mixability gap (de Rooij et al.).
  /// - "fixed-share": AdaHedge, with a part of the weight spread evenly after each round.
  std::string method = "multi-memory";
  /// For "hedge" and "fixed-share".
  Step step = {};
  /// The part that "fixed-share" spreads; by default 1 / (t + 1) after round t.
  std::optional<double> share = {};
};

/// A way to weigh experts, each of which offers a value: a forecast, or its loss.
///
/// A NaN value marks an expert that is asleep. It has weight 0 and is charged the mixture's loss,
/// so a regret bound holds against each expert over the rounds in which it was awake. Unless a
/// step is given, weights do not depend on the unit of the values.
class ExpertRule {
 public:
  /// The derivative of the round's loss at a mixed value.
  using Slope = std::function<double(double mixed)>;

  virtual ~ExpertRule() = default;

  /// Writes the weights, which depend only on who is awake, and returns the mixed value. At least
  /// one expert must be awake. What has been learnt does not change.
  virtual double mix(In values, Out weights) = 0;

  /// The last `mix` again, for other `values` of the same awake experts. It takes the `weights`
  /// that were written then, and saves finding them.
  virtual double remix(In values, In weights) = 0;

  /// Ends the round, whose `values` were the last mixed. Expert i gains the regret
  /// slope(mixed) * (mixed - value_i), which must not overflow.
  virtual void learn(In values, const Slope& slope) = 0;

  /// Names everything that `learn` changes, with `prefix` before each name.
  virtual void visit(Fields& fields, const std::string& prefix) = 0;
};

std::unique_ptr<ExpertRule> make_expert_rule(Index experts, const ExpertOptions& options);

/// The greatest size of a value or a slope, so that their product stays far from overflow.
inline constexpr double largest_expert_value = 1e140;

}  // namespace poise
