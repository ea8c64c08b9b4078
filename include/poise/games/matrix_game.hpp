#pragma once

#include <string>
#include <vector>

#include "poise/core/matrix.hpp"
#include "poise/games/players.hpp"
#include "poise/problems/problem.hpp"

namespace poise {

/// What the row player receives, and wants high, in a two-player constant-sum game.
struct Payoffs {
  Matrix matrix;
  /// Each list is empty, or has one label for each strategy.
  std::vector<std::string> row_labels = {};
  std::vector<std::string> column_labels = {};
  /// How much the rounding of the original payoffs may add to a gap, as when a file's two payoffs
  /// do not sum to exactly the same constant in every cell.
  double error = 0;
};

/// Limits on a game. Squares of payoffs must stay finite, and a sparse matrix's size on disk says
/// nothing about the memory that its strategies need.
inline constexpr double largest_payoff = 1e150;
inline constexpr Index most_strategies = 100'000'000;

/// A matrix game as a saddle-point problem. A decision z = (x, y) is both players' mixed
/// strategies, and f_z(x', y') = x A y' - x' A y: what each loses against the other's part of z.
/// The gap of that bifunction is the duality gap, max_i (A y)_i - min_j (x A)_j.
class MatrixGame final : public Problem {
 public:
  /// Refuses a matrix that is empty, past the limits, or has an entry that is not finite.
  explicit MatrixGame(const Payoffs& payoffs, int threads = 0);

  [[nodiscard]] const Matrix& matrix() const { return matrix_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] Index nonzeros() const { return nonzeros_; }

  /// Where a player's strategies lie in a decision.
  [[nodiscard]] Range part(Index player) const {
    return player == row_player ? Range{0, matrix_.rows()}
                                : Range{matrix_.rows(), matrix_.columns()};
  }

  /// A typical payoff, and the distance from a typical row's least to a typical column's greatest.
  /// Forbidden moves, with their huge penalties, affect neither.
  [[nodiscard]] double typical() const { return typical_; }
  [[nodiscard]] double spread() const { return spread_; }

  /// The payoff of each pure strategy against the other player's part of `z`, less `shift`:
  /// ((A - shift) y, x (A - shift)). `magnitude` is as in `ProductOptions`.
  void expect(In z, double shift, Out payoffs, Out magnitude = {}) const;

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] Traits traits() const override;
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override;

  /// The gap and bounds on the game's value, widened by the worst rounding that computing them can
  /// cause. The scale is that of the payoffs in play, sum x_i y_j |A_ij - value|, so a strategy
  /// that nobody uses does not affect it.
  [[nodiscard]] Certificate certify(In z) const override;
  [[nodiscard]] std::uint64_t fingerprint() const override { return matrix_.fingerprint(); }

 private:
  void check_entries();
  void sample_entries();

  Matrix matrix_;
  double error_;
  int threads_;
  SetPtr set_;
  Interval range_;
  Index nonzeros_ = 0;
  double typical_ = 0;
  double spread_ = 1;
};

}  // namespace poise
