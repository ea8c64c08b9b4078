#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "poise/games/game_tree.hpp"

namespace poise {

/// Makes a `GameTree` from its nodes: each before its children, and those in the order of its
/// actions. It keeps the leaves and the information sets, and never recurses.
///
///     TreeBuilder tree;
///     tree.move(row_player, "hide", {"left", "right"});
///     for (const double sign : {1, -1}) {
///       tree.move(column_player, "guess", {"left", "right"});
///       tree.leaf(-sign);
///       tree.leaf(sign);
///     }
///     GameTree pennies = std::move(tree).build();
///
/// A node that is refused changes nothing.
class TreeBuilder final {
 public:
  /// Probabilities that sum to 1 within 1e-6 for each are rescaled.
  void chance(In probabilities);

  /// A player's nodes with the same name form an information set, and must list the same actions.
  void move(Index player, const std::string& name, const std::vector<std::string>& actions);

  /// The same in two parts, for a caller who tells information sets apart by other means. Names
  /// that are empty or repeated are made unique with `number`.
  Index declare(Index player, std::string name, Index number,
                const std::vector<std::string>& actions);
  void move(Index player, Index declared);
  /// As they were declared.
  [[nodiscard]] const std::vector<std::string>& actions(Index player, Index declared) const;

  /// What the row player receives; the column player loses as much.
  void leaf(double payoff) { leaf(payoff, -payoff); }
  /// The two must have the same sum at every leaf, up to rounding.
  void leaf(double row_payoff, double column_payoff);

  /// The depth of the next node; the root's is 0.
  [[nodiscard]] Index depth() const { return open_.size(); }
  [[nodiscard]] bool complete() const { return data_.nodes > 0 && open_.empty(); }

  /// Why the nodes so far are not a game that can be solved, and the node, counted from 0, at which
  /// that shows. A sum that is not constant comes before imperfect recall.
  struct Flaw {
    Index node;
    std::string message;
  };
  [[nodiscard]] std::optional<Flaw> flaw() const;

  /// Refuses a tree with a flaw. Otherwise it leaves the builder empty.
  [[nodiscard]] GameTree build() &&;

 private:
  /// Until `build`, a player's sequences count every action, in the order of declaration.
  struct Path {
    PerPlayer<std::uint32_t> sequences = {};
    double chance = 1;
    Index chance_depth = 0;
  };
  /// A node with children to come, and the path to it.
  struct Open {
    Path path;
    std::optional<Index> player;
    Index first;  // its first sequence, or its place in `probabilities_`
    Index actions;
    Index next = 0;
    // The child so far that would be chosen if nothing were hidden, or else the likeliest.
    double merit = -infinity;
    double payoff = 0;
  };
  struct Declared {
    Index number;
    PerPlayer<std::uint32_t> sequences = {};  // at its first node
    std::uint32_t depth = UINT32_MAX;         // until it has a node
  };

  [[nodiscard]] Path next_path() const;
  void check_room() const;
  /// Ends the nodes of which a leaf with this payoff was the last.
  void close(double payoff);
  [[nodiscard]] std::string describe(Index player, Index declared) const;
  /// Orders a player's forks, and returns the final number of each sequence.
  std::vector<std::uint32_t> arrange(Index player);
  void make_names_unique();
  [[nodiscard]] GameTree assemble() &&;

  GameTree::Data data_;
  PerPlayer<std::vector<Declared>> declared_;
  PerPlayer<std::unordered_map<std::string, std::uint32_t>> by_name_;
  PerPlayer<Index> sequences_{1, 1};
  std::map<std::vector<std::string>, std::uint32_t> action_lists_;
  std::vector<Open> open_;
  Vector probabilities_;
  PerPlayer<Vector> payoffs_;
  std::vector<std::uint32_t> leaf_nodes_;
  std::optional<Flaw> forgetting_;
  Index chance_depth_ = 0;
  double typical_ = 0;  // the root's `Open::payoff`
  double largest_rescaling_ = 0;
};

}  // namespace poise
