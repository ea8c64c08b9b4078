#pragma once

#include <functional>

#include "poise/geometry/set.hpp"

namespace poise {

/// Writes the x that minimises step * h(x) + |x - point|^2 / 2, for a convex h that is infinite
/// outside its set. `point` and `x` do not overlap.
using Prox = std::function<void(In point, double step, Out x)>;

/// A proximal map with a step for each coordinate.
struct DiagonalProx {
  /// Writes the x that minimises h(x) + sum (x_i - point_i)^2 / (2 steps_i).
  std::function<void(In point, In steps, Out x)> apply;
  /// The coordinates in each of these must have the same step.
  std::vector<Range> tied;
};

/// A convex function h, known by its proximal map, that is not yet tied to a set. It need not be
/// smooth.
class Penalty {
 public:
  virtual ~Penalty() = default;

  /// The proximal map of h restricted to `set`. Refuses a set on which that has no exact form.
  [[nodiscard]] virtual Prox on(const SetPtr& set) const = 0;

  /// The same with a step for each coordinate. By default they are all tied.
  [[nodiscard]] virtual DiagonalProx diagonally_on(const SetPtr& set) const;
};

using PenaltyPtr = std::shared_ptr<const Penalty>;

/// h(x) = sum weight_i |x_i|, on a box, a simplex, a ball about 0, or a product of them.
class L1 final : public Penalty {
 public:
  /// A single weight serves for every coordinate.
  explicit L1(double weight = 1) : L1(Vector{weight}) {}
  explicit L1(Vector weights);

  [[nodiscard]] In weights() const { return weights_; }

  [[nodiscard]] Prox on(const SetPtr& set) const override;
  [[nodiscard]] DiagonalProx diagonally_on(const SetPtr& set) const override;

 private:
  Vector weights_;
};

/// The caller's own proximal map. It must include any constraints, so its set is the whole space.
class CustomPenalty final : public Penalty {
 public:
  explicit CustomPenalty(Prox prox);

  [[nodiscard]] Prox on(const SetPtr& set) const override;

 private:
  Prox prox_;
};

/// The proximal map of no penalty: the projection, whatever the step.
Prox projection_onto(const SetPtr& set);

/// The same with a step for each coordinate. Those of a box or a simplex are free, also in a
/// product; those of any other set are tied.
DiagonalProx diagonal_projection_onto(const SetPtr& set);

}  // namespace poise
