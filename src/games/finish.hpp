#pragma once

#include <optional>
#include <vector>

#include "games/pivot_kernels.hpp"
#include "games/subgame.hpp"

namespace poise {

/// Turns a near-equilibrium into an exact one by simplex pivots.
///
/// 1. Take the subgame of the strategies in use and the nearest others, and pivot those in use away
///    from home.
/// 2. The given point solves a slightly different game. Slide that game into the true one, and
///    pivot whenever a value would turn negative (the parametric self-dual simplex method).
/// 3. Price the vertex against the whole game in float64. Bring in any better replies, recompute
///    the values from those prices, and go back to 2, until nothing improves.
///
/// The nearer the start, the fewer the pivots; but any start will do.
class Finish final {
 public:
  /// The size of the first subgame, when the players' supports are as given.
  static Shape first_shape(const MatrixGame& game, Shape supports);
  /// The effort of one pivot, in the unit of `RoughPayoffs::multiply`.
  static double pivot_effort(Shape shape);

  /// `start` holds two mixes. The subgame may grow to `most_cells`. The game must outlive this.
  Finish(const MatrixGame& game, In start, Index most_cells);
  /// One to load into.
  Finish(const MatrixGame& game, Index most_cells);

  /// Does one batch of pivots, or one pricing. Returns the calls of the operator that it made. A
  /// long slide may end partway, at a gap under `target`.
  Index step(double target = 0);

  [[nodiscard]] bool done() const { return stage_ == Stage::done; }
  [[nodiscard]] Shape shape() const { return {subgame_.size(0), subgame_.size(1)}; }
  [[nodiscard]] double effort() const { return effort_; }

  /// The best vertex so far and its gap; empty and infinite before the first.
  [[nodiscard]] const Vector& best() const { return best_; }
  [[nodiscard]] double best_gap() const { return best_gap_; }
  /// The latest vertex, or else the start.
  [[nodiscard]] In last() const { return point_.probabilities; }

  void visit(Fields& fields);

 private:
  enum class Stage : std::uint8_t { crash, slide, price, done };

  /// A point with what the whole game pays against it.
  struct Priced {
    Vector probabilities;
    Vector slacks;  // negative for a reply that beats the expected payoff
    double value = 0;
    double gap = 0;
    Vector magnitudes;  // of the terms of each slack
  };

  static Priced price(const MatrixGame& game, Vector z);
  [[nodiscard]] Priced price_without_dust(Vector z) const;
  [[nodiscard]] PerPlayer<std::vector<Index>> first_members() const;
  [[nodiscard]] Subgame::Scaling scaling() const;
  [[nodiscard]] double infeasibility() const;

  void plan_crash();
  void crash_once();
  void begin_slide();
  void slide_once(double target);
  [[nodiscard]] Vector mixes_at(double mu) const;
  void review_vertex();
  bool add_better_replies();
  void pivot(Index i, Index j);

  const MatrixGame& game_;
  const PivotKernels& searches_;
  Index most_cells_;
  Priced point_;
  Subgame subgame_;
  Stage stage_ = Stage::crash;

  std::vector<Index> crash_rows_;  // still to pivot on, the most played last
  Vector crash_preferences_;       // for each column, or 0 if it is not to be pivoted on

  // At the parameter mu, which falls from 1 to 0, each line's value is value + mu * drift,
  // and each strategy that began the slide at home keeps mu of its probability.
  PerPlayer<Vector> values_;
  PerPlayer<Vector> drifts_;
  Vector left_home_;
  double mu_ = 1;
  Index slides_ = 0;
  Index slide_pivots_ = 0;
  Index stuck_pivots_ = 0;
  Index spare_pivots_ = 0;  // since the target was met
  Index idle_rounds_ = 0;

  PerPlayer<Vector> pivot_lines_;  // the pivot's row and column
  Vector best_;
  double best_gap_ = infinity;
  double effort_ = 0;
};

}  // namespace poise
