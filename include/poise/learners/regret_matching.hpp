#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "poise/learners/learner.hpp"

namespace poise {

/// After round t the positive regrets are multiplied by t^alpha / (t^alpha + 1), the negative ones
/// likewise with beta, and the round has the weight t^gamma (Brown and Sandholm, 2019). An infinite
/// exponent keeps them whole, and minus infinity drops them.
struct RegretRule {
  double alpha = infinity;
  double beta = infinity;
  double gamma = 0;
  /// Plays as if the last round's regrets will come again (Farina, Kroer and Sandholm, 2021).
  bool predictive = false;
};

/// The rules that give "cfr", "cfr+", "dcfr", "pcfr+" and "pdcfr+" on a game tree.
std::vector<std::string_view> regret_rule_names();
std::optional<RegretRule> regret_rule(std::string_view name);

/// Plays each coordinate in proportion to its positive regret, or all alike if none has any (Hart
/// and Mas-Colell, 2000). It has no step, and each simplex of a product learns on its own scale.
class RegretMatching final : public Learner {
 public:
  /// `over` is a simplex or a product of them. Results do not depend on `threads`.
  explicit RegretMatching(SetPtr over, RegretRule rule = {}, int threads = 1);

  [[nodiscard]] const RegretRule& rule() const { return rule_; }

  [[nodiscard]] const SetPtr& set() const override { return set_; }
  [[nodiscard]] In ask() const override { return x_; }
  double tell(In gradient) override;
  void visit(Fields& fields) override;

 private:
  /// Neighbouring simplices that are alike, and so can share vector instructions.
  struct Stretch {
    Range range;
    Index size;
    double total;
  };

  SetPtr set_;
  RegretRule rule_;
  int threads_;
  std::vector<Stretch> stretches_;
  Vector x_;
  Vector regrets_;
  Index rounds_ = 0;
};

}  // namespace poise
