#pragma once

#include <cstdint>

#include "poise/learners/mirror_learners.hpp"

namespace poise {

/// How the steps taken so far have changed.
enum class StepTrend : std::uint8_t { constant, non_increasing, non_decreasing, mixed };

std::string_view name(StepTrend trend);

/// The terms of mirror descent's regret inequality against a comparator u:
///
///     regret <= divergence + stability <= bound <= two_step_bound.
///
/// The first is an equality for a potential whose psi stays positive. In round t the decision x_t
/// meets the loss l_t, a step of size eta_t leads to y_t, and z_t is that step's end before
/// projection. y_t is the next decision, unless the tuning-free step then falls.
struct RegretTerms {
  /// sum <l_t, x_t - u>.
  double regret = 0;
  /// sum (B(u || x_t) - B(u || y_t)) / eta_t.
  double divergence = 0;
  /// sum <l_t, x_t - y_t> - B(y_t || x_t) / eta_t.
  double stability = 0;
  /// The same with z_t for y_t. Empty if some z_t did not exist.
  std::optional<double> two_step_stability;

  StepTrend steps = StepTrend::constant;
  /// B(u || x_1). With the log-barrier it is infinite unless every u_i is positive.
  double first = 0;
  /// A bound D on B(u || x_t) over the rounds played, exact if u is a vertex of a single simplex.
  double farthest = 0;
  /// What the trend gives for `divergence`: first / eta_1 if steps never fall, D / eta_T if they
  /// never rise, first / eta_T for a potential's tuning-free step, and otherwise itself.
  double divergence_bound = 0;

  /// `divergence_bound` plus each stability.
  double bound = 0;
  std::optional<double> two_step_bound;
};

/// Mirror descent on simplices that keeps the books of its regret inequality. Every term is affine
/// in the comparator but for R(u), so memory is constant and the comparator can be chosen later.
class RegretInequality final : public MirrorLearner {
 public:
  explicit RegretInequality(SetPtr over, MirrorOptions options = {});

  /// The terms so far against `comparator`; if that is empty, against the best fixed decision.
  [[nodiscard]] RegretTerms against(In comparator = {}) const;

  [[nodiscard]] In ask() const override { return step_.point().x; }
  double tell(In gradient) override;
  void visit(Fields& fields) override;

 private:
  /// u -> constant + <slope, u>.
  struct Affine {
    Vector slope;
    double constant = 0;

    [[nodiscard]] double operator()(In u) const;
  };

  void enter_distance();
  void enter_step(In gradient, double size);
  [[nodiscard]] StepTrend trend() const;

  MirrorPoint first_ = step_.point();
  MirrorPoint from_ = first_;
  MirrorPoint to_ = first_;
  Vector scratch_ = Vector(first_.x.size());
  /// The sum of any decision's coordinates.
  double mass_ = 0;

  Affine regret_{scratch_};
  Affine divergence_{scratch_};
  /// <growth, u> bounds B(u || x_t) - B(u || x_1).
  Vector growth_ = scratch_;
  double stability_ = 0;
  double two_step_stability_ = 0;
  Index missing_points_ = 0;
  double first_size_ = 0;
  double last_size_ = 0;
  Index rises_ = 0;
  Index falls_ = 0;
};

}  // namespace poise
