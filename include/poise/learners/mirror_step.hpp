#pragma once

#include "poise/core/state.hpp"
#include "poise/geometry/potential.hpp"
#include "poise/learners/step.hpp"

namespace poise {

struct MirrorOptions {
  RegularizerPtr mirror = std::make_shared<Euclidean>();
  /// Tuning-free by default: see `MirrorStep`.
  Step step = {};
  /// The first decision; by default the set's center.
  Vector x0 = {};
};

/// The step z' = argmin eta <g, z'> + B(z' || z) that the mirror learners share, with its point z.
///
/// If x is played while the point moves from z to z', the regret against any u is at most
/// B(u || z_1) / eta + sum S, where S = <g, x - z'> - B(z' || z) / eta. The tuning-free step
/// balances the two parts as the run goes: 1 / eta = (S_0 + sum S) / reach, never decreasing, where
/// S_0 is what the best response to the first gradient gains. So it needs no horizon, unit or
/// Lipschitz constant.
///
/// Where the divergence is unbounded, a falling step alone can give linear regret, since early
/// mistakes take ever longer to undo. There theta is drawn back towards its start in proportion,
/// which keeps the bound and, for a potential, is follow-the-regularised-leader.
class MirrorStep final {
 public:
  MirrorStep(SetPtr set, MirrorOptions options);

  [[nodiscard]] const SetPtr& set() const { return set_; }
  [[nodiscard]] const MirrorOptions& options() const { return options_; }
  [[nodiscard]] const MirrorPoint& point() const { return point_; }
  [[nodiscard]] const Mirror& mirror() const { return *mirror_; }
  /// How many times it has advanced.
  [[nodiscard]] Index count() const { return count_; }

  /// The tuning-free step as it stands; 0 while no gradient has given a reason to move.
  [[nodiscard]] double tuned_size() const { return step_; }
  [[nodiscard]] In first_theta() const { return first_theta_; }

  /// Writes where a step along `gradient` leads, and stays put. Returns the step's size.
  double peek(In gradient, MirrorPoint& ahead);

  /// Takes the step, after a round in which `played` met `gradient`. Returns its size.
  double advance(In gradient, const MirrorPoint& played);

  /// `advance`, and then `peek` into `played`. If either throws, only `spare` has changed.
  void advance_and_peek(In gradient, MirrorPoint& played, MirrorPoint& spare);

  /// Moves to the point that `theta` decodes to. Refuses one that has overflowed.
  void jump(In theta);

  void visit(Fields& fields);

 private:
  /// Writes the step's end to `next_` and returns the step; 0 while no gradient has given a reason
  /// to move. Refuses a bad gradient before anything has changed.
  double try_step(In gradient);
  double first_step(In gradient);
  /// Restores the tuning and the count if `work` throws, as a potential of the user's may.
  template <class Work>
  void revertibly(const Work& work);
  void adapt(In gradient, const MirrorPoint& played);

  SetPtr set_;
  MirrorOptions options_;
  std::unique_ptr<const Mirror> mirror_;
  MirrorPoint point_;
  MirrorPoint next_;
  Vector first_theta_;
  Vector scratch_;
  double reach_ = 0;
  double step_ = 0;
  double stability_ = 0;
  Index count_ = 0;
};

}  // namespace poise
