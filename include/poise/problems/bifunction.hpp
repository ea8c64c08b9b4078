#pragma once

#include <functional>

#include "poise/problems/problem.hpp"

namespace poise {

/// A loss needs `value` or `gradient`, and estimates the one from the other if it must.
struct Callbacks {
  /// f_x(y), convex in y.
  std::function<double(In x, In y)> value = {};
  /// Writes the gradient of f_x at y.
  std::function<void(In x, In y, Out g)> gradient = {};
  /// Writes a minimiser of f_x over the set. Without it, an inner solve finds one when needed.
  std::function<void(In x, Out y)> best_response = {};

  /// Optional: does once the work that depends on x or the round alone, such as a simulation. The
  /// three functions above then receive its `world_size` numbers in place of x.
  std::function<void(In x, Index round, Out world)> observe = {};
  Index world_size = 0;
  /// The loss is an affine function of what the three receive; see `Loss::averages`.
  bool averages = false;

  /// The loss depends on the round. `budget`, if given, is then the bound of `Loss::drift`.
  bool drifts = false;
  std::function<double(Index round)> budget = {};
};

/// A problem made of the caller's functions. What they throw reaches the caller unchanged.
class Bifunction final : public Problem {
 public:
  /// The constants and the equilibrium are taken on trust; `diagnose` tries to refute the former.
  Bifunction(SetPtr over, Callbacks callbacks, const Constants& constants = {},
             In equilibrium = {});

  [[nodiscard]] const SetPtr& set() const override { return over_; }
  [[nodiscard]] Traits traits() const override { return traits_; }
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override;

 private:
  SetPtr over_;
  Callbacks callbacks_;
  Traits traits_;
};

}  // namespace poise
