#pragma once

#include "games/sparse_ldl.hpp"
#include "poise/core/state.hpp"
#include "poise/games/sequence_form.hpp"

namespace poise {

/// Mehrotra's predictor-corrector method on both players' sequence-form linear programs.
///
/// Each player has a plan x, a value u for each fork, and for each action the slack
///     s = loss + (the values of the forks after it) - (the value of its own fork).
/// An equilibrium has x >= 0, s >= 0 and x s = 0. Newton steps follow x s = mu towards it.
class InteriorPoint final {
 public:
  /// `pattern` is the game's `newton_pattern`, fully analysed. Both must outlive this. The nearer
  /// the pair of plans `hint` is to an equilibrium, the fewer the iterations; but any will do.
  InteriorPoint(const SequenceForm& game, const LdlPattern& pattern, In hint);

  /// Does a short piece of an iteration. Returns whether the plans have moved.
  bool step();
  /// Whether rounding has ended the progress.
  [[nodiscard]] bool done() const;

  [[nodiscard]] In plan(Index player) const { return points_[player].plan; }

  void visit(Fields& fields);

 private:
  enum class Stage : std::uint8_t { prepare, factor, predict, correct, move };

  /// One player's variables, or a change in them. The empty sequence has no slack.
  struct Point {
    Vector plan;
    Vector slacks;
    Vector values;
  };

  void start(In hint);
  /// Computes the losses and the system's diagonal at a new point.
  void prepare();
  /// Turns losses into slacks.
  void subtract_values(Index player, In values, Out losses) const;
  /// Solves for the change after which x s is `targets_`, to first order.
  void find_direction();
  /// For each player, `share` of the step along that change at which a number reaches 0; at most 1.
  [[nodiscard]] PerPlayer<double> steps_to_boundary(double share) const;
  /// The mean of x s after the given steps.
  [[nodiscard]] double complementarity(PerPlayer<double> steps) const;
  void predict();
  void move();

  const SequenceForm& game_;
  SparseLdl system_;
  PerPlayer<Point> points_;
  PerPlayer<Point> changes_;
  PerPlayer<Vector> losses_;
  PerPlayer<Vector> targets_;
  Vector diagonal_;
  Stage stage_ = Stage::prepare;
  double mu_ = 0;
  Index iterations_ = 0;
  Index slow_iterations_ = 0;
};

}  // namespace poise
