#pragma once

#include <vector>

#include "games/tableau.hpp"
#include "poise/games/matrix_game.hpp"

namespace poise {

/// Both players' linear programs for some of a game's strategies, as one simplex tableau.
///
/// Every strategy has a probability and a slack, its distance from being a best reply. A solution
/// has none negative and one of each pair 0. Each line of the tableau carries one strategy, at
/// first a row strategy on a row and a column strategy on a column. On such a *home* line the
/// strategy's probability is 0 and the line's value is its slack. A pivot swaps two strategies;
/// *away* from home the slack is 0 and the value is the probability.
///
/// Each player also has a *border* strategy, whose probability is the game's value, of either sign,
/// and whose slack makes the opponent's probabilities sum to 1. Once away it stays there.
class Subgame final {
 public:
  /// The tableau holds (A_ij - origin) * factors_i * factors_j / unit.
  struct Scaling {
    Vector factors;
    double origin = 0;
    double unit = 1;
  };

  /// `members` are positions in a decision. The game must outlive this.
  Subgame(const MatrixGame& game, const PerPlayer<std::vector<Index>>& members, Scaling scaling);
  /// One to load into.
  explicit Subgame(const MatrixGame& game);

  /// Side 0 is the tableau's rows, side 1 its columns.
  [[nodiscard]] Index size(Index side) const { return carried_[side].size(); }
  [[nodiscard]] Index strategy(Index side, Index line) const { return carried_[side][line]; }
  [[nodiscard]] bool is_border(Index strategy) const { return strategy >= included_.size(); }
  [[nodiscard]] bool contains(Index strategy) const { return included_[strategy]; }
  [[nodiscard]] double factor(Index strategy) const { return scaling_.factors[strategy]; }
  [[nodiscard]] double unit() const { return scaling_.unit; }

  void read(Index side, Index line, Out entries);
  /// As `Tableau::pivot`.
  void pivot(Index i, Index j, Out row, Out column);

  /// Brings in more of one player's strategies, on new home lines.
  void add(Index player, const std::vector<Index>& strategies);

  /// For each line of `side`, the probability or slack that it stands for, in the tableau's scale.
  /// A border's is infinite, since it may go as low as it likes.
  [[nodiscard]] Vector on_lines(Index side, In probabilities, In slacks) const;

  /// The values of `side`'s lines at the present vertex, from any point in the subgame with its
  /// slacks. Their error is in proportion to the point's distance, so this refines a vertex.
  [[nodiscard]] Vector vertex_values(Index side, In probabilities, In slacks);

  /// The probabilities of the members at home, and 0 for every other strategy.
  [[nodiscard]] Vector at_home(In probabilities) const;

  /// Adds to `z` the probabilities that the lines' values stand for, with negative ones cut off,
  /// and scales each player's to a mix.
  [[nodiscard]] Vector mixes(const PerPlayer<Vector>& values, Vector z) const;

  void visit(Fields& fields);

 private:
  struct Place {
    Index side;
    Index line;
  };
  /// The opponent's strategies in the subgame, and where each is, followed by where its border is.
  struct Opponents {
    std::vector<Index> strategies;
    std::vector<Place> places;
  };

  [[nodiscard]] Opponents opponents_of(Index player) const;
  [[nodiscard]] Index player_of(Index strategy) const;
  /// The probability of a strategy of `side`'s opponent, or else the slack, in the tableau's scale.
  [[nodiscard]] double variable(Index side, Index strategy, In probabilities, In slacks) const;
  /// Writes scaled payoffs: a row for each of `player`'s strategies `own`, with a column for each
  /// of the opponent's `others` and one more for the opponent's border.
  void fill_payoffs(Index player, const std::vector<Index>& own, const std::vector<Index>& others,
                    Block<double> out) const;

  const MatrixGame& game_;
  Scaling scaling_;
  Tableau tableau_;
  PerPlayer<std::vector<Index>> carried_;
  std::vector<bool> included_;
};

}  // namespace poise
