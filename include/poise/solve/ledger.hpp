#pragma once

#include <optional>

#include "poise/core/stateful.hpp"
#include "poise/geometry/product.hpp"

namespace poise {

/// Linearised regret, max_u sum w_n <g_n, x_n - u>: how much less the best fixed decision would
/// have lost. For convex losses it is at least the static regret.
struct Regret {
  /// One entry for each factor of a product set, such as each player of a game.
  Vector by_factor;
  double total = 0;
  Index rounds = 0;
  /// The sum of the rounds' weights.
  double weight = 0;
  /// total / weight, plus an allowance for rounding. On a skew-symmetric problem this bounds the
  /// gap of the average decision (Cheng et al., Theorem 2).
  double average = 0;
};

/// The running sums that give a learner's regret and average decision, in constant memory.
class Ledger final : public Stateful {
 public:
  explicit Ledger(SetPtr over);

  /// Enters a round in which the decision `x` met `gradient`.
  void record(In x, In gradient, double weight = 1);

  [[nodiscard]] Index rounds() const { return rounds_; }

  /// Both are empty until a round has had weight. The regret is also empty when it is unbounded.
  [[nodiscard]] std::optional<Vector> average() const;
  [[nodiscard]] std::optional<Regret> regret() const;

  /// `regret()->total` without allocating: `best` is room for a decision.
  [[nodiscard]] std::optional<double> total(Out best) const;

  /// An upper bound on sum w_n <g_n, x_n - u>, for any u within `radius` of `point`.
  [[nodiscard]] double regret_against(In point, double radius = 0) const;

  void visit(Fields& fields) override;
  [[nodiscard]] const SetPtr& set() const { return set_; }

 private:
  [[nodiscard]] double rounding(In comparator) const;

  SetPtr set_;
  std::vector<Factor> factors_;
  Vector decisions_;
  Vector gradients_;
  Vector paid_;
  double weight_ = 0;
  double gradient_norms_ = 0;
  double largest_decision_ = 0;
  Index rounds_ = 0;
};

}  // namespace poise
