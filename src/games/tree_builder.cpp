#include "poise/games/tree_builder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/careful_sum.hpp"
#include "core/check.hpp"
#include "games/constant_sum.hpp"
#include "games/excerpt.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/games/matrix_game.hpp"

namespace poise {
namespace {

void check_player(Index player) {
  if (player > column_player) refuse("the player is ", player, "; use row_player or column_player");
}

// An empty name becomes its number, and one that occurs more than once gets "#number" added.
template <class Name, class Number>
void make_unique(Index count, const Name& name, const Number& number) {
  bool counted = true;
  for (Index k = 0; k < count; ++k) {
    counted = counted && name(k).empty() && (k == 0 || number(k) > number(k - 1));
    if (name(k).empty()) name(k) = to_text(number(k));
  }
  if (counted) return;
  std::unordered_map<std::string_view, Index> first;
  first.reserve(count);
  std::vector<bool> repeated(count);
  for (Index k = 0; k < count; ++k) {
    if (k % 4096 == 4095) heed_interrupt();
    const auto [found, fresh] = first.try_emplace(name(k), k);
    if (!fresh) repeated[k] = repeated[found->second] = true;
  }
  std::erase_if(first, [&](const auto& entry) { return repeated[entry.second]; });
  for (Index k = 0; k < count; ++k) {
    if (!repeated[k]) continue;
    do {
      name(k) += concat(" #", number(k));
    } while (!first.try_emplace(name(k), k).second);
  }
}

}  // namespace

void TreeBuilder::check_room() const {
  if (data_.nodes % 4096 == 4095) heed_interrupt();
  if (complete()) {
    refuse("there is a node after the tree is complete; an earlier node lists too few actions");
  }
  if (data_.nodes == most_tree_nodes) {
    refuse("the tree has over ", most_tree_nodes, " nodes, which is the limit; use a smaller game");
  }
}

TreeBuilder::Path TreeBuilder::next_path() const {
  if (open_.empty()) return {};
  const Open& parent = open_.back();
  Path path = parent.path;
  if (parent.player) {
    path.sequences[*parent.player] = static_cast<std::uint32_t>(parent.first + parent.next);
  } else {
    path.chance *= probabilities_[parent.first + parent.next];
    ++path.chance_depth;
  }
  return path;
}

void TreeBuilder::chance(In probabilities) {
  check_room();
  for (const double probability : probabilities) {
    if (!(probability >= 0 && probability < infinity)) {
      refuse("a chance probability is ", probability, "; probabilities lie between 0 and 1");
    }
  }
  // The rescaled probabilities must be right to a rounding or two.
  const double total = careful_sum(probabilities);
  const double allowed = std::min(1.0001e-6 * static_cast<double>(probabilities.size()), 0.01);
  if (!(std::abs(total - 1) <= allowed)) {
    refuse("the chance probabilities sum to ", to_text(total, 12),
           "; they must sum to 1, so write them as fractions or to six digits");
  }
  largest_rescaling_ = std::max(largest_rescaling_, std::abs(total - 1));
  open_.push_back({next_path(), std::nullopt, probabilities_.size(), probabilities.size()});
  for (const double probability : probabilities) probabilities_.push_back(probability / total);
  ++data_.nodes;
}

void TreeBuilder::move(Index player, const std::string& name,
                       const std::vector<std::string>& actions) {
  check_player(player);
  check_room();
  auto found = by_name_[player].find(name);
  if (found == by_name_[player].end()) {
    const Index declared = declare(player, name, declared_[player].size() + 1, actions);
    found = by_name_[player].emplace(name, declared).first;
  } else if (actions != this->actions(player, found->second)) {
    refuse(describe(player, found->second),
           " has other actions here than at its first node; list the same ones in the same order, "
           "or use another name");
  }
  move(player, found->second);
}

Index TreeBuilder::declare(Index player, std::string name, Index number,
                           const std::vector<std::string>& actions) {
  check_player(player);
  if (actions.empty() || actions.size() > most_tree_nodes - sequences_[player]) {
    refuse("an information set has ", actions.size(), " actions; each needs at least one, and a ",
           "player may have ", most_tree_nodes, " in all");
  }
  const auto [list, fresh] = action_lists_.try_emplace(actions, action_lists_.size());
  if (fresh) data_.action_lists.push_back(actions);
  data_.sides[player].sets.push_back(
      {std::move(name), list->second, static_cast<std::uint32_t>(sequences_[player])});
  sequences_[player] += actions.size();
  declared_[player].push_back({number});
  return declared_[player].size() - 1;
}

const std::vector<std::string>& TreeBuilder::actions(Index player, Index declared) const {
  check_player(player);
  if (declared >= declared_[player].size()) {
    refuse("information set ", declared, " has not been declared; use what declare returned");
  }
  return data_.action_lists[data_.sides[player].sets[declared].actions];
}

void TreeBuilder::move(Index player, Index declared) {
  const Index count = actions(player, declared).size();
  check_room();
  const Path path = next_path();
  Declared& set = declared_[player][declared];
  if (set.depth == UINT32_MAX) {
    set.sequences = path.sequences;
  } else if (count > 1) {
    data_.perfect_information = false;
  }
  if (set.sequences[player] != path.sequences[player] && !forgetting_) {
    forgetting_ = {data_.nodes,
                   concat("the game has imperfect recall: ", describe(player, declared),
                          " is reached here after other moves of that player's own than at its "
                          "first node; split it, as poise needs players who remember what they "
                          "knew and did")};
  }
  set.depth = std::min(set.depth, static_cast<std::uint32_t>(depth()));
  open_.push_back({path, player, data_.sides[player].sets[declared].start, count});
  ++data_.nodes;
}

void TreeBuilder::leaf(double row_payoff, double column_payoff) {
  check_room();
  for (const double payoff : {row_payoff, column_payoff}) {
    if (!(std::abs(payoff) <= largest_payoff)) {
      refuse("a payoff is ", payoff, "; every payoff must be a number of size at most ",
             largest_payoff);
    }
  }
  const Path path = next_path();
  if (path.chance > 0) data_.leaves.push_back({path.sequences, path.chance, row_payoff});
  chance_depth_ = std::max(chance_depth_, path.chance_depth);
  payoffs_[row_player].push_back(row_payoff);
  payoffs_[column_player].push_back(column_payoff);
  leaf_nodes_.push_back(static_cast<std::uint32_t>(data_.nodes++));
  close(row_payoff);
}

void TreeBuilder::close(double payoff) {
  for (; !open_.empty(); open_.pop_back()) {
    Open& node = open_.back();
    const double wanted = node.player == row_player ? payoff : -payoff;
    const double merit = node.player ? wanted : probabilities_[node.first + node.next];
    if (merit > node.merit) {
      node.merit = merit;
      node.payoff = payoff;
    }
    if (++node.next < node.actions) return;
    if (!node.player) probabilities_.resize(node.first);
    payoff = node.payoff;
  }
  typical_ = payoff;
}

std::string TreeBuilder::describe(Index player, Index declared) const {
  const std::string& name = data_.sides[player].sets[declared].name;
  return concat("information set ", declared_[player][declared].number,
                name.empty() ? "" : concat(" ('", excerpt(name), "')"), " of player ", player + 1,
                player == row_player ? ", the row player," : ", the column player,");
}

std::optional<TreeBuilder::Flaw> TreeBuilder::flaw() const {
  if (!complete()) {
    return Flaw{data_.nodes,
                data_.nodes == 0
                    ? "the tree has no nodes; give it at least a leaf"
                    : concat("the tree is unfinished: a node at depth ", depth() - 1, " has ",
                             open_.back().actions, " actions but subtrees for only ",
                             open_.back().next, "; add the missing nodes")};
  }
  for (const Index player : {row_player, column_player}) {
    for (Index k = 0; k < declared_[player].size(); ++k) {
      if (declared_[player][k].depth != UINT32_MAX) continue;
      return Flaw{data_.nodes, concat(describe(player, k), " has no node; do not declare it")};
    }
  }
  const SumCheck check = check_constant_sum(payoffs_[row_player], payoffs_[column_player]);
  if (!check.offender) return forgetting_;
  const auto sum_at = [&](Index leaf) {
    return concat(to_text(payoffs_[row_player][leaf] + payoffs_[column_player][leaf], 15),
                  " at leaf ", leaf + 1);
  };
  return Flaw{leaf_nodes_[*check.offender],
              concat("the game is not constant-sum: the payoffs sum to ", sum_at(*check.offender),
                     " but to ", sum_at(check.reference),
                     "; poise solves games in which one player's gain is the other's loss")};
}

std::vector<std::uint32_t> TreeBuilder::arrange(Index player) {
  GameTree::Side& side = data_.sides[player];
  const auto size = [&](Index k) { return actions(player, k).size(); };
  // A set is deeper than its parent, so this order suits a treeplex.
  std::vector<std::array<std::uint32_t, 3>> order(side.sets.size());
  for (std::uint32_t k = 0; k < order.size(); ++k) {
    order[k] = {declared_[player][k].depth, static_cast<std::uint32_t>(size(k)), k};
  }
  heed_interrupt();
  std::sort(order.begin(), order.end());
  heed_interrupt();

  std::vector<std::uint32_t> renumbered(sequences_[player]);
  std::vector<Treeplex::Fork> forks;
  std::uint32_t next = 1;
  for (const auto [depth, count, k] : order) {
    const std::uint32_t parent = renumbered[declared_[player][k].sequences[player]];
    const auto old = renumbered.begin() + side.sets[k].start;
    // With one action there is nothing to choose, so its sequence is its parent's.
    side.sets[k].start = count == 1 ? 0 : next;
    std::iota(old, old + count, count == 1 ? parent : next);
    if (count == 1) continue;
    forks.push_back({parent, count});
    side.depths.push_back(depth);
    if (data_.perfect_information) {
      side.seen.push_back(declared_[player][k].sequences[opponent_of(player)]);
    }
    next += count;
  }
  side.treeplex = std::make_shared<Treeplex>(forks);
  return renumbered;
}

void TreeBuilder::make_names_unique() {
  for (std::vector<std::string>& list : data_.action_lists) {
    make_unique(
        list.size(), [&](Index k) -> std::string& { return list[k]; },
        [](Index k) { return k + 1; });
  }
  for (const Index player : {row_player, column_player}) {
    std::vector<GameTree::Named>& sets = data_.sides[player].sets;
    const bool known = by_name_[player].size() == sets.size() && !by_name_[player].contains("");
    by_name_[player] = decltype(by_name_)::value_type();
    if (known) continue;
    make_unique(
        sets.size(), [&](Index k) -> std::string& { return sets[k].name; },
        [&](Index k) { return declared_[player][k].number; });
  }
}

GameTree TreeBuilder::build() && {
  if (const auto found = flaw()) refuse(found->message);
  return std::exchange(*this, {}).assemble();
}

GameTree TreeBuilder::assemble() && {
  data_.error = check_constant_sum(payoffs_[row_player], payoffs_[column_player]).error;
  payoffs_ = {};
  make_names_unique();
  const PerPlayer<std::vector<std::uint32_t>> renumbered{arrange(row_player),
                                                         arrange(column_player)};
  declared_ = {};
  for (const Index player : {row_player, column_player}) {
    const auto renumber = [&](std::uint32_t& sequence) { sequence = renumbered[player][sequence]; };
    for (GameTree::Leaf& leaf : data_.leaves) renumber(leaf.sequences[player]);
    std::ranges::for_each(data_.sides[opponent_of(player)].seen, renumber);
  }
  if (largest_rescaling_ > 1e-14) {
    data_.notes.push_back(concat("Chance probabilities that missed a sum of 1 by up to ",
                                 to_text(largest_rescaling_, 2), " were rescaled."));
  }
  leaf_nodes_.clear();
  leaf_nodes_.shrink_to_fit();
  return GameTree(GameTree::measured(std::move(data_), chance_depth_, typical_));
}

}  // namespace poise
