#pragma once

#include "poise/core/matrix.hpp"
#include "poise/geometry/box.hpp"
#include "poise/geometry/penalty.hpp"
#include "poise/problems/reductions.hpp"

namespace poise {

class Box;
class NaturalMap;

/// Factors of at least 1 for which rows * F(columns * u) is about equally steep in each coordinate.
struct Scales {
  Vector rows;
  Vector columns;
};

/// The F of a variational inequality.
struct Operator {
  /// It is only ever called on the set, where it may give values that are not finite.
  Map apply = {};
  /// Optional: writes the size of the terms that add up to each entry of F(x), which bounds its
  /// rounding. Without it they are taken to be as large as x, unless F shows itself to be flatter.
  Map magnitude = {};
  /// F is x - T(x) for a map T of the set into itself, and the residual is |F(x)|.
  bool displacement = false;
  /// Optional. If it gives any, F may be called a rounding error outside a box.
  std::function<std::optional<Scales>()> scales = {};
  /// Optional: a `Digest` of the operator's data.
  std::function<std::uint64_t()> fingerprint = {};
};

/// F(x) = matrix x + offset, on up to `threads` threads; 0 is all.
Operator affine_operator(const Matrix& matrix, In offset, int threads = 1);

/// F(x) = x - map(x), whose zeros are the map's fixed points.
Operator displacement_of(Map map);

/// F(x), the gradient of f_x at x. The problem must outlive it, and one thread uses it at a time.
Operator operator_of(const Problem& problem);

/// Find x in the set with <F(x), y - x> + h(y) - h(x) >= 0 for all y in it. Its certificate is the
/// natural residual |x - prox(x - F(x))|, on any set.
class OperatorProblem final : public Problem {
 public:
  /// A null `penalty` is h = 0.
  OperatorProblem(SetPtr over, Operator operator_f, const PenaltyPtr& penalty = {});

  void apply(In x, Out f) const { operator_.apply(x, f); }
  void prox(In point, double step, Out x) const { prox_(point, step, x); }
  [[nodiscard]] DiagonalProx diagonal_prox() const;
  [[nodiscard]] std::optional<Scales> scales() const;
  /// The set, if it is a box and there is no penalty; else null.
  [[nodiscard]] const Box* plain_box() const;

  /// The natural residual at `x`, given f = F(x), with no allowance for rounding. It is infinite
  /// unless `f` is finite. `scratch` has twice their length.
  [[nodiscard]] double residual(In x, In f, Out scratch) const;

  /// A bound on the distance from `x` to the solution if F is mu-strongly monotone, given f = F(x).
  /// It adds its evaluations of F to `calls`, and refuses a `mu` that their values refute.
  [[nodiscard]] double distance_bound(In x, In f, double mu, Index& calls) const;

  [[nodiscard]] const SetPtr& set() const override { return over_; }
  [[nodiscard]] Traits traits() const override { return {}; }
  /// Refuses if there is a penalty, of which a learner would need values and gradients.
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override;
  [[nodiscard]] Certificate certify(In x) const override;
  [[nodiscard]] std::uint64_t fingerprint() const override;

 private:
  [[nodiscard]] Certificate certificate_within(In x, In f, Vector error) const;
  void scale_by_slope(In x, In f, Out error) const;

  SetPtr over_;
  Operator operator_;
  PenaltyPtr penalty_;
  std::shared_ptr<const NaturalMap> natural_map_;
  Prox prox_;
  Bifunction bifunction_;
};

}  // namespace poise
