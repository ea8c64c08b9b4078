#include "poise/games/built_in_trees.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/check.hpp"
#include "poise/games/tree_builder.hpp"

namespace poise {
namespace {

Vector equally_likely(Index outcomes) {
  return Vector(outcomes, 1 / static_cast<double>(outcomes));
}

// Limit poker with one private card each and, after the first round, one public card.
class Poker {
 public:
  struct Rules {
    Index ranks;
    Index suits;
    Vector bets;      // for each round
    Index most_bets;  // in a round
  };

  explicit Poker(Rules rules) : rules_(std::move(rules)) {}

  GameTree build() && {
    deal("", 1);
    return std::move(tree_).build();
  }

 private:
  void deal(const std::string& history, double stake) {
    const Index deck = rules_.ranks * rules_.suits;
    tree_.chance(equally_likely(deck - cards_.size()));
    for (Index card = 0; card < deck; ++card) {
      if (std::ranges::count(cards_, card) > 0) continue;
      cards_.push_back(card);
      if (cards_.size() == 1) {
        deal(history, stake);
      } else {
        bet(cards_.size() == 2 ? history : concat(history, " ", card_name(card)), stake, 0, 0);
      }
      cards_.pop_back();
    }
  }

  // `stake` is what the player to move has put in.
  void bet(const std::string& history, double stake, Index moves, Index bets) {
    const Index player = moves % 2;
    const Index round = cards_.size() - 2;
    std::vector<std::string> actions{"check", "bet"};
    if (bets > 0) actions = {"fold", "call"};
    if (bets > 0 && bets < rules_.most_bets) actions.emplace_back("raise");
    tree_.move(player, card_name(cards_[player]) + history, actions);

    const double called = bets > 0 ? stake + rules_.bets[round] : stake;
    for (const std::string& action : actions) {
      const std::string next = concat(history, " ", action);
      if (action == "fold") {
        tree_.leaf(player == row_player ? -stake : stake);
      } else if (action == "bet" || action == "raise") {
        bet(next, called, moves + 1, bets + 1);
      } else if (moves == 0) {
        bet(next, called, 1, 0);
      } else if (round + 1 < rules_.bets.size()) {
        deal(next, called);
      } else {
        tree_.leaf(strength(0) == strength(1) ? 0 : called * (strength(0) > strength(1) ? 1 : -1));
      }
    }
  }

  [[nodiscard]] Index rank(Index k) const { return cards_[k] / rules_.suits; }
  [[nodiscard]] Index strength(Index player) const {
    return cards_.size() > 2 && rank(player) == rank(2) ? rules_.ranks : rank(player);
  }

  [[nodiscard]] std::string card_name(Index card) const {
    constexpr std::string_view ranks = "A23456789TJQK";
    std::string name(1, ranks[ranks.size() - rules_.ranks + card / rules_.suits]);
    if (rules_.suits > 1) name += "hs"[card % rules_.suits];
    return name;
  }

  Rules rules_;
  TreeBuilder tree_;
  std::vector<Index> cards_;  // the row player's, the column player's, and the public one
};

// Bid b claims that at least b / sides + 1 dice show b % sides + 1.
class LiarsDice {
 public:
  explicit LiarsDice(Index sides) : sides_(sides), replies_(2 * sides + 1) {
    for (Index bid = 0; bid < 2 * sides; ++bid) {
      for (Index lowest = 0; lowest <= bid; ++lowest) {
        replies_[lowest].push_back(concat(bid / sides + 1, "-", bid % sides + 1));
      }
    }
    for (Index lowest = 1; lowest < replies_.size(); ++lowest)
      replies_[lowest].emplace_back("liar");
  }

  GameTree build() && {
    tree_.chance(equally_likely(sides_));
    for (dice_[0] = 0; dice_[0] < sides_; ++dice_[0]) {
      tree_.chance(equally_likely(sides_));
      for (dice_[1] = 0; dice_[1] < sides_; ++dice_[1]) bid(row_player, 0, 0);
    }
    return std::move(tree_).build();
  }

 private:
  // `made` has a bit for each bid so far.
  void bid(Index player, Index made, Index lowest) {
    Index& known = declared_[made * sides_ + dice_[player]];
    if (dice_[opponent_of(player)] == 0) {
      std::string name = to_text(dice_[player] + 1);
      for (Index k = 0; k < lowest; ++k) {
        if ((made >> k) & 1U) name.append(" ").append(replies_[0][k]);
      }
      known = tree_.declare(player, std::move(name), made, replies_[lowest]);
    }
    tree_.move(player, known);
    for (Index k = lowest; k < 2 * sides_; ++k) {
      bid(opponent_of(player), made | (Index{1} << k), k + 1);
    }
    if (lowest > 0) tree_.leaf(holds(lowest - 1) == (player == row_player) ? -1 : 1);
  }

  [[nodiscard]] bool holds(Index bid) const {
    const auto counts = [&](Index die) { return die == bid % sides_ || die == sides_ - 1; };
    return std::cmp_greater(std::ranges::count_if(dice_, counts), bid / sides_);
  }

  Index sides_;
  std::vector<std::vector<std::string>> replies_;  // by the lowest bid that is left
  std::vector<Index> declared_ = std::vector<Index>(sides_ << (2 * sides_));
  TreeBuilder tree_;
  PerPlayer<Index> dice_{};
};

void check_size(Index size, Index most, std::string_view name) {
  if (size < 2 || size > most) refuse(name, " is ", size, "; it must be from 2 to ", most);
}

struct BuiltIn {
  std::string_view name;
  GameTree (*make)();
};

constexpr std::array<BuiltIn, 3> trees{{
    {"kuhn-poker", kuhn_poker},
    {"leduc-poker", [] { return leduc_poker(); }},
    {"liars-dice", [] { return liars_dice(); }},
}};

}  // namespace

GameTree kuhn_poker() { return Poker({3, 1, {1}, 1}).build(); }

GameTree leduc_poker(Index ranks) {
  check_size(ranks, 13, "ranks");
  return Poker({ranks, 2, {2, 4}, 2}).build();
}

GameTree liars_dice(Index sides) {
  check_size(sides, 8, "sides");
  return LiarsDice(sides).build();
}

std::vector<std::string_view> built_in_trees() {
  std::vector<std::string_view> names;
  names.reserve(trees.size());
  for (const BuiltIn& tree : trees) names.push_back(tree.name);
  return names;
}

std::optional<GameTree> built_in_tree(std::string_view name) {
  for (const BuiltIn& tree : trees) {
    if (tree.name == name) return tree.make();
  }
  return std::nullopt;
}

}  // namespace poise
