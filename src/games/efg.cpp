#include "poise/games/efg.hpp"

#include <algorithm>
#include <cmath>

#include "games/gambit_tokens.hpp"
#include "poise/games/tree_builder.hpp"

namespace poise {
namespace {

// Whether a number that is stated again has the value that it had, as 1/10 has that of 0.1.
bool same(double a, double b) { return std::abs(a - b) <= 4 * epsilon * std::abs(a); }

// What a file has described under each number. Numbers may be any, but mostly count up from 1, and
// those are kept in a vector, which is several times smaller and quicker.
template <class T>
class Numbered {
 public:
  [[nodiscard]] const T* find(Index number) const {
    if (number < low_.size() && low_[number]) return &low_[number].value();
    const auto found = high_.find(number);
    return found == high_.end() ? nullptr : &found->second;
  }

  const T* add(Index number, T value) {
    if (number > 2 * ++count_ + 64) return &(high_[number] = std::move(value));
    if (number >= low_.size()) low_.resize(number + 1);
    return &low_[number].emplace(std::move(value));
  }

 private:
  std::vector<std::optional<T>> low_;
  std::unordered_map<Index, T> high_;
  Index count_ = 0;
};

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
  // The outcomes on a path so far, and the sum of the sizes of those that are not whole numbers,
  // and so may have been rounded.
  struct Total {
    PerPlayer<double> payoffs = {};
    PerPlayer<double> sizes = {};
  };

  void read_node() {
    const char kind = tokens_.letter("cpt", "a node, which starts with c, p or t");
    const Index start = tokens_.position();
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
    const Vector* known = chances_.find(number);
    if (tokens_.at('"')) tokens_.string("the information set's name");
    if (tokens_.accept('{')) {
      Vector stated;
      while (!tokens_.accept('}')) {
        tokens_.string("an action's name");
        stated.push_back(tokens_.number("the action's probability"));
      }
      if (known == nullptr) {
        known = chances_.add(number, std::move(stated));
      } else if (!std::ranges::equal(*known, stated, same)) {
        refuse("chance's information set ", number,
               " has other probabilities here than before; make them agree, or use a new number");
      }
    }
    if (known == nullptr) refuse("chance's information set ", number, " has no actions; list them");
    read_outcome();
    tree_.chance(*known);
  }

  void read_move() {
    const Index player = tokens_.count("the player's number") - 1;
    if (player > column_player) refuse("a node belongs to player ", player + 1, "; use 1 or 2");
    const Index number = tokens_.count("the information set's number");
    const auto set = [&] { return concat("player ", player + 1, "'s information set ", number); };
    const Index* known = declared_[player].find(number);
    std::string name = tokens_.at('"') ? tokens_.string("the information set's name") : "";
    if (tokens_.at('{')) {
      tokens_.strings("the actions", actions_);
      if (known == nullptr) {
        known =
            declared_[player].add(number, tree_.declare(player, std::move(name), number, actions_));
      } else {
        check_restated(set, tree_.actions(player, *known));
      }
    }
    if (known == nullptr) refuse(set(), " has no actions; list them");
    read_outcome();
    tree_.move(player, *known);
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
        if (payoffs[player] != std::floor(payoffs[player])) {
          total.sizes[player] += std::abs(payoffs[player]);
        }
      }
    }
    return totals_.emplace_back(total);
  }

  PerPlayer<double> outcome(Index number) {
    if (tokens_.at('"')) tokens_.string("the outcome's name");
    const PerPlayer<double>* known = outcomes_.find(number);
    if (tokens_.accept('{')) {
      const PerPlayer<double> stated = tokens_.outcome_payoffs();
      if (known == nullptr) {
        known = outcomes_.add(number, stated);
      } else if (!std::ranges::equal(*known, stated, same)) {
        refuse("outcome ", number,
               " has other payoffs here than before; make them agree, or use a new number");
      }
    }
    if (known == nullptr) refuse("outcome ", number, " has no payoffs; list them");
    return *known;
  }

  GambitTokens tokens_;
  TreeBuilder tree_;
  Numbered<Vector> chances_;
  PerPlayer<Numbered<Index>> declared_;
  Numbered<PerPlayer<double>> outcomes_;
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
