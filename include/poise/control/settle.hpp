#pragma once

#include "poise/control/refit.hpp"
#include "poise/learners/learner.hpp"

namespace poise {

/// The learner that finds an x = T(x) in few refits, exact or noisy, with nothing to tune.
///
/// It keeps its last few points x_i with their residuals r_i = T(x_i) - x_i, whose noise has
/// variance v_i. Among weights a that sum to 1 it finds those with the least expected residual,
/// |sum a_i r_i|^2 + sum a_i^2 v_i, and plays sum a_i (x_i + h r_i). With no noise that is
/// Anderson's extrapolation. Near the equilibrium, where noise is all that is left, it is an
/// average. The learner measures the noise by playing a point more than once. Discrete noise can
/// tie, so until it has seen any, it plays a point several times before it believes a great gain.
///
/// When extrapolation stops gaining, damped steps x + h r take over, for twice as long each time.
/// They go on from where they were unless extrapolation has beaten them, so it converges wherever
/// they would.
class Settle final : public Learner {
 public:
  /// The refits that must agree where a lucky tie would look just like an equilibrium. Noise that
  /// ties four times in five slips through them once in 40,000 runs.
  static constexpr Index most_ties = 48;

  /// An empty `x0` is the set's center. `exact` promises that T has no noise, and saves the refits
  /// that would look for it.
  explicit Settle(SetPtr over, In x0 = {}, bool exact = false);

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] In ask() const override { return x_; }
  [[nodiscard]] Feedback needs() const override { return Feedback::loss; }
  /// Refuses: a gradient is not enough.
  double tell(In gradient) override;
  /// The loss must know its best response.
  double tell_loss(Loss& loss) override;
  /// Ends the round with T(ask()). If that is not finite, the learner backs away.
  void tell_refit(In refit);
  /// Plays this next. Call it only after a round that moved the learner on.
  void move_to(In point);
  /// Takes in noise that was measured elsewhere: a sum of squared deviations, and its freedom.
  void tell_noise(double squares, double freedom);
  void visit(Fields& fields) override;

  [[nodiscard]] Index rounds() const { return rounds_; }
  /// The point that it takes to be nearest to an equilibrium.
  [[nodiscard]] In best() const { return in_noise() || best_.x.empty() ? x_ : best_.x; }
  /// An estimate of |best - T(best)|, with two standard errors added; infinite at first.
  [[nodiscard]] double residual() const { return error_of(best_); }
  /// The root mean square distance of a refit from the mean of such refits.
  [[nodiscard]] double noise() const;
  /// Whether the residual is down to what the noise hides.
  [[nodiscard]] bool in_noise() const { return in_noise_; }

  /// Writes T(x).
  using Probe = std::function<void(In x, Out refit)>;
  /// How plain retraining behaves near `best`, as far as up to `probes` further refits show,
  /// or with none, the points played.
  [[nodiscard]] std::optional<Stability> stability(const Probe& probe = {}, Index probes = 0) const;

 private:
  struct Reading {
    Vector x;
    Vector r;
    double refits = 1;       // of which r is the mean
    double size = infinity;  // |r|
  };

  [[nodiscard]] double variance_of(const Reading& reading) const;
  /// |r|, plus two standard errors.
  [[nodiscard]] double error_of(const Reading& reading) const;

  [[nodiscard]] bool overshot(double size) const;
  /// How many refits at `x_` must agree before they are taken for exact.
  [[nodiscard]] Index ties_needed() const;

  void conclude(Reading reading);
  void adapt_mixing(const Reading& from, const Reading& to);
  void remember(Reading reading);
  void forget(Index count);
  void judge_burst(double error);
  void judge_step(const Reading& reading);
  void extrapolate();
  void retreat();

  static constexpr double unreached = 1e300;  // saved states hold only finite numbers

  SetPtr set_;
  bool exact_;
  Vector x_;
  Index rounds_ = 0;

  // The refits at x_: how many are wanted, and the mean and spread of those made.
  double wanted_;
  Index drawn_ = 0;
  Vector mean_;
  double squares_ = 0;
  double freedom_ = 0;
  bool in_noise_ = false;

  std::vector<Reading> history_;
  Vector gram_;  // the lower triangle of <r_i, r_j>, row by row
  Reading best_;
  double mixing_ = 1;
  double milestone_ = unreached;  // the error at the last gain worth the name
  Index idle_ = 0;

  Reading walker_;  // where the damped steps stand
  double damping_ = 1;
  double walked_to_ = unreached;  // the least error when they last stopped
  Index stretch_ = 0;
  Index steps_left_ = 0;

  Vector scratch_;
};

}  // namespace poise
