#pragma once

#include <cstdint>
#include <optional>

#include "poise/core/types.hpp"

namespace poise {

/// Finitely many actions, numbered from 0, or vectors between bounds. A numbered action travels as
/// a vector of one entry.
struct ActionSpace {
  Index count = 0;
  Vector lower = {};
  Vector upper = {};

  static ActionSpace discrete(Index count);
  /// The bounds may be infinite.
  static ActionSpace box(Vector lower, Vector upper);

  [[nodiscard]] bool is_discrete() const { return count > 0; }
  /// The length of an action, and the number of scores that a policy gives.
  [[nodiscard]] Index length() const { return is_discrete() ? 1 : lower.size(); }
  [[nodiscard]] Index outputs() const { return is_discrete() ? count : lower.size(); }
};

enum class PolicyKind : std::uint8_t {
  linear,   ///< takes the action with the top score, or the scores themselves, clipped to the box
  softmax,  ///< draws an action with a probability proportional to exp(score)
};

/// A policy whose scores are linear in features.
struct Policy {
  ActionSpace actions = {};
  PolicyKind kind = PolicyKind::linear;
  /// One row of `actions.outputs()` weights for each feature.
  Vector weights = {};
  /// Whether the features are first divided by their sum.
  bool normalized = false;

  [[nodiscard]] Index features() const { return weights.size() / actions.outputs(); }

  /// Each `out` has `actions.outputs()` entries.
  void scores(In features, Out out) const;
  /// For numbered actions.
  void probabilities(In features, Out out) const;
  /// The action, which lies at the start of `out`. `random` is uniform on [0, 1).
  In act(In features, double random, Out out) const;
};

/// A mean that is exact, or sampled and then has a 95% interval.
struct Estimate {
  double value = 0;
  std::optional<Interval> interval = {};
};

}  // namespace poise
