#pragma once

#include <algorithm>

#include "games/primal_dual_kernels.hpp"
#include "games/rough_payoffs.hpp"
#include "poise/core/state.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {

/// The primal-dual hybrid gradient method on a game's two simplices, with reflection, Halpern's
/// anchoring and restarts.
///
/// One application of the operator T takes z = (x, y) to
///     X = project(x + tau s A y),    Y = project(y - sigma t (2 X - x) A),
/// in the metric of the strategy weights (s, t). The k-th iterate after a restart at z0 is
///     z <- (k + 1) / (k + 2) (2 T z - z) + z0 / (k + 2).
/// Only X A and A Y are multiplied out. The other products follow by linearity, so the gap at T z
/// comes free. The rules for the step and the restarts are heuristics; the certificate owes them
/// nothing.
class PrimalDual final {
 public:
  /// The game must outlive this.
  explicit PrimalDual(const MatrixGame& game);

  void iterate();

  /// T z, and its gap as far as float32 can tell.
  [[nodiscard]] Vector point() const;
  [[nodiscard]] double gap_estimate() const { return std::max(0.0, gap_) * game_.spread(); }
  [[nodiscard]] Index support(Index player) const;

  [[nodiscard]] Index count() const { return iterations_; }
  /// All the work so far, in the unit of `RoughPayoffs::multiply`.
  [[nodiscard]] double effort() const { return effort_; }

  /// Frees the float32 matrices until the next iteration.
  void release_memory() { payoffs_.reset(); }

  void visit(Fields& fields);

 private:
  /// A mix, and what each strategy loses against the opponent's matching mix, in spreads.
  struct Position {
    Vector mix;
    Vector loss;

    void visit(Fields& fields) {
      fields("mix", mix);
      fields("loss", loss);
    }
  };

  struct Player {
    Simplex simplex;
    In weights;
    Vector inverse_weights;
    Position current;  // z
    Position image;    // T z
    Position anchor;   // z0
    Position base;     // the last point at which the losses were computed in float64
    std::vector<float> rough = {};
    double level = 0;  // the last projection's multiplier, which warm-starts the next
  };

  [[nodiscard]] Player make_player(Index player) const;
  [[nodiscard]] double estimate_norm();

  void move(Index player, double step);
  /// Computes the losses of `player` against the opponent's image, and returns the least.
  double respond(Index player);
  [[nodiscard]] double squared_distance(Index player, const Position& from) const;
  void rebalance();
  void restart();
  void rebase();

  const MatrixGame& game_;
  const PrimalDualKernels& passes_;
  std::unique_ptr<RoughPayoffs> payoffs_;
  Vector weights_;
  PerPlayer<Player> players_;

  double step_ = 1;     // sqrt(tau sigma)
  double balance_ = 1;  // sqrt(sigma / tau)
  double gap_ = infinity;
  double first_residual_ = 0;
  double last_residual_ = 0;
  Index since_restart_ = 0;
  Index iterations_ = 0;
  double effort_ = 0;
};

}  // namespace poise
