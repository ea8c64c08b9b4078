#pragma once

#include <cstdint>
#include <span>

#include "poise/geometry/set.hpp"

namespace poise {

/// One player's strategies in a game tree, in sequence form (von Stengel, 1996).
///
/// A coordinate is a *sequence* of the player's own actions, and a point, or *plan*, gives the
/// probability of playing each. Coordinate 0 is the empty sequence and is always 1. Each *fork*
/// splits the probability of its parent sequence among its actions, which take the next
/// coordinates. A *behaviour* has the same coordinates, but each fork's sum to 1.
class Treeplex final : public Set {
 public:
  struct Fork {
    Index parent = 0;
    Index actions = 0;
  };

  /// A fork's parent is 0 or an action of an earlier fork. Passes are quickest when forks with as
  /// many actions lie together.
  explicit Treeplex(std::span<const Fork> forks);

  [[nodiscard]] Index forks() const { return parents_.size(); }
  [[nodiscard]] Index parent(Index fork) const { return parents_[fork]; }
  [[nodiscard]] Range actions(Index fork) const {
    return {starts_[fork], starts_[fork + 1] - starts_[fork]};
  }

  /// The set of behaviours: the product of a simplex for the empty sequence and one for each fork.
  [[nodiscard]] SetPtr behaviours() const;

  /// In both, the result may overwrite the argument. Negative entries of a plan count as 0, and a
  /// fork that it never reaches gets the uniform behaviour.
  void to_plan(In behaviour, Out plan) const;
  void to_behaviour(In plan, Out behaviour) const;

  /// Adds to each sequence's loss what follows it under `behaviour`, which gives the counterfactual
  /// losses.
  void add_expected(In behaviour, Out losses) const;
  /// Adds to each the least that can follow it. Returns the first, the loss of a best response.
  [[nodiscard]] double add_least(Out losses) const;

  [[nodiscard]] Index dim() const override { return starts_.back(); }
  [[nodiscard]] double violation(In x) const override;
  /// Exact. Its time grows as the coordinates times the depth, and beyond a few dozen coordinates
  /// it allocates.
  void project(In point, Out nearest) const override;
  std::optional<double> linear_min(In g, Out y) const override;
  [[nodiscard]] double diameter() const override { return diameter_; }
  /// The plan of the uniform behaviour.
  [[nodiscard]] Vector center() const override;

 private:
  [[nodiscard]] double measure_diameter() const;

  std::vector<std::uint32_t> parents_;
  std::vector<std::uint32_t> starts_;
  double diameter_;
};

using TreeplexPtr = std::shared_ptr<const Treeplex>;

}  // namespace poise
