#include "poise/games/efg.hpp"

#include <algorithm>
#include <cmath>

#include "games/gambit_tokens.hpp"
#include "poise/games/tree_builder.hpp"

namespace poise {
namespace {

// Whether a number that is stated again has the value that it had, as 1/10 has that of 0.1.
bool same(double a, double b) { return std::abs(a - b) <= 4 * epsilon * std::abs(a); }

class EfgReader {
 public:
  EfgReader(std::string_view text, std::string_view name) : tokens_(text, name) {
    tokens_.header("EFG", "2");
    if (tokens_.at('"')) tokens_.string("the comment");
  }

  TreeBuilder read() && {
    while (!tokens_.at_end()) read_node();
    return std::move(tree_);
  }

  // Nodes do not keep their places in the file, so a late complaint reads up to its node again.
  [[noreturn]] void fail_at(const TreeBuilder::Flaw& flaw) && {
    for (Index node = 0; node < flaw.node; ++node) read_node();
    tokens_.fail(tokens_.at_end() ? "the file ends, but " : "", flaw.message);
  }

 private:
  // The outcomes on a path so far, and the sum of their sizes.
  struct Total {
    PerPlayer<double> payoffs = {};
    PerPlayer<double> sizes = {};
  };

  void read_node() {
    const Index start = tokens_.position();
    const char kind = tokens_.letter("cpt", "a node, which starts with c, p or t");
    tokens_.string("the node's name");
    try {
      if (kind == 'c') read_chance();
      if (kind == 'p') read_move();
      if (kind == 't') read_leaf();
    } catch (const ParseError&) {
      throw;
    } catch (const InvalidArgument& error) {
      tokens_.fail_at(start, error.what());
    }
  }

  void read_chance() {
    const Index number = tokens_.count("the number of chance's information set");
    Vector& known = chances_[number];
    if (tokens_.at('"')) tokens_.string("the information set's name");
    if (tokens_.accept('{')) {
      Vector stated;
      while (!tokens_.accept('}')) {
        tokens_.string("an action's name");
        stated.push_back(tokens_.number("the action's probability"));
      }
      if (!known.empty() && !std::ranges::equal(known, stated, same)) {
        refuse("chance's information set ", number,
               " has other probabilities here than before; make them agree, or use a new number");
      }
      known = std::move(stated);
    }
    if (known.empty()) refuse("chance's information set ", number, " has no actions; list them");
    read_outcome();
    tree_.chance(known);
  }

  void read_move() {
    const Index player = tokens_.count("the player's number") - 1;
    if (player > column_player) refuse("a node belongs to player ", player + 1, "; use 1 or 2");
    const Index number = tokens_.count("the information set's number");
    const auto set = [&] { return concat("player ", player + 1, "'s information set ", number); };
    auto known = declared_[player].find(number);
    std::string name = tokens_.at('"') ? tokens_.string("the information set's name") : "";
    if (tokens_.at('{')) {
      tokens_.strings("the actions", actions_);
      if (known == declared_[player].end()) {
        const Index declared = tree_.declare(player, std::move(name), number, actions_);
        known = declared_[player].emplace(number, declared).first;
      } else {
        check_restated(set, tree_.actions(player, known->second));
      }
    }
    if (known == declared_[player].end()) refuse(set(), " has no actions; list them");
    read_outcome();
    tree_.move(player, known->second);
  }

  // Actions match by position and labels identify nothing. But the same labels in another order
  // were surely meant to match by name.
  template <class Describe>
  void check_restated(const Describe& set, const std::vector<std::string>& first) const {
    if (first == actions_) return;
    if (first.size() != actions_.size()) {
      refuse(set(), " has ", actions_.size(), " actions here but ", first.size(),
             " before; make them agree, or use a new number");
    }
    std::array lists{first, actions_};
    for (auto& list : lists) std::ranges::sort(list);
    if (lists[0] == lists[1]) {
      refuse(set(), " lists its actions in another order here than before; use one order");
    }
  }

  void read_leaf() {
    auto [payoffs, sizes] = read_outcome();
    // Outcomes that cancel leave their rounding, which would look like a sum that is not constant.
    for (const Index player : {row_player, column_player}) {
      if (std::abs(payoffs[player]) < 2 * epsilon * sizes[player]) payoffs[player] = 0;
    }
    tree_.leaf(payoffs[row_player], payoffs[column_player]);
  }

  // Returns the total on the path to the node that is being read, its own outcome included.
  Total read_outcome() {
    totals_.resize(tree_.depth() + 1);
    Total total = totals_.back();
    if (const Index number = tokens_.count("the number of the node's outcome"); number != 0) {
      const PerPlayer<double> payoffs = outcome(number);
      for (const Index player : {row_player, column_player}) {
        total.payoffs[player] += payoffs[player];
        total.sizes[player] += std::abs(payoffs[player]);
      }
    }
    return totals_.emplace_back(total);
  }

  PerPlayer<double> outcome(Index number) {
    if (tokens_.at('"')) tokens_.string("the outcome's name");
    if (!tokens_.accept('{')) {
      const auto known = outcomes_.find(number);
      if (known == outcomes_.end()) refuse("outcome ", number, " has no payoffs; list them");
      return known->second;
    }
    const PerPlayer<double> stated = tokens_.outcome_payoffs();
    if (!std::ranges::equal(outcomes_.try_emplace(number, stated).first->second, stated, same)) {
      refuse("outcome ", number,
             " has other payoffs here than before; make them agree, or use a new number");
    }
    return stated;
  }

  GambitTokens tokens_;
  TreeBuilder tree_;
  std::unordered_map<Index, Vector> chances_;
  PerPlayer<std::unordered_map<Index, Index>> declared_;
  std::unordered_map<Index, PerPlayer<double>> outcomes_;
  std::vector<Total> totals_;  // for each depth, that of the path above the node there
  std::vector<std::string> actions_;
};

}  // namespace

GameTree parse_efg(std::string_view text, std::string_view name) {
  TreeBuilder tree = EfgReader(text, name).read();
  if (const auto flaw = tree.flaw()) {
    tree = {};
    EfgReader(text, name).fail_at(*flaw);
  }
  return std::move(tree).build();
}

GameTree read_efg(const std::filesystem::path& path) {
  return parse_efg(read_text(path), path.string());
}

}  // namespace poise
