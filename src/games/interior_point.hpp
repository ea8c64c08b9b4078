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
///
/// Their linear system is eliminated from the deepest forks up. Where moves are public, as in
/// poker, that fills in only the blocks of one public history, so the cost is linear in the tree.
class InteriorPoint final {
 public:
  /// The game must outlive this.
  explicit InteriorPoint(const SequenceForm& game);

  /// Learns some more of what an iteration costs. Returns whether `system()` now tells it all.
  bool analyse() { return system_.analyse(); }
  [[nodiscard]] const SparseLdl& system() const { return system_; }

  /// Comes after the analysis. The nearer the pair of plans `hint` is to an equilibrium, the fewer
  /// the iterations; but any will do.
  void start(In hint);
  [[nodiscard]] bool started() const { return !diagonal_.empty(); }

  /// Does a short piece of an iteration. Returns whether the plans have moved.
  bool step();
  /// Whether rounding has ended the progress.
  [[nodiscard]] bool done() const;

  [[nodiscard]] In plan(Index player) const { return points_[player].plan; }

  void visit(Fields& fields);

 private:
  /// One player's variables, or a change in them. The empty sequence has no slack.
  struct Point {
    Vector plan;
    Vector slacks;
    Vector values;
  };
  /// Where a player's unknowns lie in the linear system.
  struct Places {
    std::vector<std::uint32_t> sequences;
    std::vector<std::uint32_t> forks;
  };

  static PerPlayer<Places> deepest_first(const SequenceForm& game);
  [[nodiscard]] SparseLdl::Lower couplings() const;

  void allocate();
  /// Computes the losses and the system's diagonal at a new point.
  void prepare();
  /// Turns losses into slacks.
  void subtract_values(Index player, In values, Out losses) const;
  /// Solves for the change after which x s is `targets`, to first order.
  void find_direction(const PerPlayer<Vector>& targets);
  [[nodiscard]] PerPlayer<double> longest_steps() const;
  /// The mean of x s after the given steps.
  [[nodiscard]] double complementarity(PerPlayer<double> steps) const;
  void move();

  const SequenceForm& game_;
  PerPlayer<Places> places_;
  SparseLdl system_;
  PerPlayer<Point> points_;
  PerPlayer<Point> changes_;
  PerPlayer<Vector> losses_;
  Vector diagonal_;
  Index iterations_ = 0;
  Index slow_iterations_ = 0;
};

}  // namespace poise
