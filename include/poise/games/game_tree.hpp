#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "poise/core/matrix.hpp"
#include "poise/games/players.hpp"
#include "poise/geometry/treeplex.hpp"

namespace poise {

inline constexpr Index most_tree_nodes = 100'000'000;

/// The nodes that a player cannot tell apart, and so treats alike.
struct InformationSet {
  /// No other of the player's sets has it.
  std::string_view name;
  /// No two are the same.
  std::span<const std::string> actions;
};

/// A two-player constant-sum game with perfect recall, in sequence form. `TreeBuilder` makes one.
/// It is immutable, and copies share their storage.
class GameTree final {
 public:
  /// An end of the game. Play reaches it with the product of `chance` and each player's
  /// probability of their own sequence.
  struct Leaf {
    PerPlayer<std::uint32_t> sequences;
    double chance;
    /// The row player's.
    double payoff;
  };

  [[nodiscard]] Index nodes() const { return data_->nodes; }
  /// Those that chance can reach.
  [[nodiscard]] std::span<const Leaf> leaves() const { return data_->leaves; }

  /// A player's information sets are numbered in the order in which they were declared.
  [[nodiscard]] Index information_set_count(Index player) const { return side(player).sets.size(); }
  [[nodiscard]] InformationSet information_set(Index player, Index k) const;

  /// Each information set with more than one action is a fork of the player's treeplex.
  [[nodiscard]] const TreeplexPtr& treeplex(Index player) const { return side(player).treeplex; }
  /// The probabilities of an information set's actions, within a behaviour on that treeplex.
  [[nodiscard]] In mix(Index player, Index k, In behaviour) const;
  /// For each fork, the fewest moves by anyone that lead to it. They never decrease.
  [[nodiscard]] std::span<const std::uint32_t> depths(Index player) const {
    return side(player).depths;
  }

  /// Whether each fork is a single node. If so, `seen` gives the opponent's sequence at each.
  [[nodiscard]] bool perfect_information() const { return data_->perfect_information; }
  [[nodiscard]] std::span<const std::uint32_t> seen(Index player) const {
    return side(player).seen;
  }

  /// A row for each of the player's sequences and a column for each of the opponent's, so that the
  /// product with the opponent's plan is the player's gradient. Payoffs are measured from
  /// `origin`, which keeps the digits that a large common offset would take.
  [[nodiscard]] const Matrix& losses(Index player) const { return side(player).losses; }
  [[nodiscard]] double origin() const { return data_->origin; }
  [[nodiscard]] Interval payoff_range() const { return data_->range; }

  /// How much the rounding of the original payoffs may add to a gap; see `Payoffs::error`.
  [[nodiscard]] double error() const { return data_->error; }
  /// The most roundings on the way from a leaf into the worth of a best response to a behaviour.
  [[nodiscard]] Index roundings() const { return data_->roundings; }
  /// Sentences on what was adjusted in the input.
  [[nodiscard]] const std::vector<std::string>& notes() const { return data_->notes; }

  /// The parts of a tree, for taking it to another process.
  struct Named {
    std::string name;
    std::uint32_t actions;  // an index into `action_lists`
    std::uint32_t start;    // its first sequence; 0, which is always played, if it has no choice
  };
  struct Side {
    std::vector<Named> sets = {};
    TreeplexPtr treeplex = {};
    std::vector<std::uint32_t> depths = {};
    std::vector<std::uint32_t> seen = {};
    Matrix losses = {{0.0}};
  };
  struct Data {
    PerPlayer<Side> sides;
    std::vector<std::vector<std::string>> action_lists;
    std::vector<Leaf> leaves;
    Index nodes = 0;
    bool perfect_information = true;
    Index roundings = 0;
    Interval range;
    double origin = 0;
    double error = 0;
    std::vector<std::string> notes;
  };

  [[nodiscard]] const Data& data() const { return *data_; }
  /// From another tree's `data()`, whose losses may be left out. Nothing is checked.
  explicit GameTree(Data data);

 private:
  friend class TreeBuilder;

  /// Works out the range, the origin and the roundings. `chance_depth` is the most chance nodes on
  /// a path, and `typical` a payoff that is unlikely to be the penalty of a forbidden move.
  static Data measured(Data data, Index chance_depth, double typical);
  [[nodiscard]] const Side& side(Index player) const { return data_->sides.at(player); }

  std::shared_ptr<const Data> data_;
};

}  // namespace poise
