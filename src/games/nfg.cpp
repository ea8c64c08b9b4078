#include "poise/games/nfg.hpp"

#include <array>

#include "games/constant_sum.hpp"
#include "games/gambit_tokens.hpp"

namespace poise {
namespace {

class NfgReader {
 public:
  NfgReader(std::string_view text, std::string_view name) : tokens_(text, name) {}

  Payoffs read() && {
    tokens_.header("NFG", "1");
    read_strategies();
    if (tokens_.at('"')) tokens_.string("the comment");
    if (tokens_.at('{')) read_outcomes();
    const GambitTokens body = tokens_;
    read_cells();

    const SumCheck check = check_constant_sum(first_, second_);
    if (check.offender) {
      tokens_ = body;
      for (Index k = 0; k <= *check.offender; ++k) read_cell();
      tokens_.fail("the game is not constant-sum: the payoffs sum to ", describe(*check.offender),
                   " but to ", describe(check.reference),
                   "; poise solves games in which one player's gain is the other's loss");
    }
    return {Matrix::dense(shape_, std::move(first_), Order::column_major), std::move(labels_[0]),
            std::move(labels_[1]), check.error};
  }

 private:
  void read_strategies() {
    tokens_.expect('{', "the players' strategies");
    std::array<Index, 2> counts{};
    for (Index player = 0; player < 2; ++player) {
      if (tokens_.at('{')) {
        tokens_.strings("a player's strategy labels", labels_[player]);
        counts[player] = labels_[player].size();
      } else {
        counts[player] = tokens_.count("a player's number of strategies");
      }
      if (counts[player] == 0) tokens_.fail("player ", player + 1, " has no strategies; give one");
    }
    tokens_.expect('}', "the end of the two players' strategies");
    shape_ = {counts[0], counts[1]};
  }

  void read_outcomes() {
    tokens_.expect('{', "the outcomes");
    outcomes_.push_back({0, 0});
    while (!tokens_.accept('}')) {
      tokens_.expect('{', "an outcome");
      tokens_.string("the outcome's name");
      outcomes_.push_back(tokens_.outcome_payoffs());
    }
  }

  PerPlayer<double> read_cell() {
    if (outcomes_.empty()) return {tokens_.payoff(), tokens_.payoff()};
    const Index outcome = tokens_.count("the number of a cell's outcome");
    if (outcome >= outcomes_.size()) {
      tokens_.fail("a cell has outcome ", outcome, ", but only ", outcomes_.size() - 1,
                   " are listed");
    }
    return outcomes_[outcome];
  }

  void read_cells() {
    const std::string declared = concat("the game is declared as ", shape_.rows, " x ",
                                        shape_.columns, ", but the file holds ");
    constexpr std::string_view remedy = "; correct the sizes or the cells";
    // Every cell takes at least two bytes, so a wrong size is caught before it is allocated.
    if (shape_.rows > (tokens_.bytes_left() + 1) / 2 / shape_.columns) {
      tokens_.fail(declared, "too few cells", remedy);
    }
    const Index cells = shape_.rows * shape_.columns;
    first_.reserve(cells);
    second_.reserve(cells);
    while (first_.size() < cells) {
      if (tokens_.at_end()) tokens_.fail(declared, "only ", first_.size(), " cells", remedy);
      const auto [first, second] = read_cell();
      first_.push_back(first);
      second_.push_back(second);
    }
    if (!tokens_.at_end()) tokens_.fail(declared, "more than ", cells, " cells", remedy);
  }

  [[nodiscard]] std::string describe(Index cell) const {
    return concat(to_text(first_[cell] + second_[cell], 15), " at row ", cell % shape_.rows + 1,
                  ", column ", cell / shape_.rows + 1);
  }

  GambitTokens tokens_;
  Shape shape_;
  std::array<std::vector<std::string>, 2> labels_;
  // Empty if the cells list their payoffs; 0 is the null outcome.
  std::vector<PerPlayer<double>> outcomes_;
  Vector first_;  // player 1's strategy changes fastest
  Vector second_;
};

}  // namespace

Payoffs parse_nfg(std::string_view text, std::string_view name) {
  return NfgReader(text, name).read();
}

Payoffs read_nfg(const std::filesystem::path& path) {
  return parse_nfg(read_text(path), path.string());
}

}  // namespace poise
