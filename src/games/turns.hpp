#pragma once

#include "poise/games/sequence_form.hpp"
#include "poise/learners/learner.hpp"
#include "poise/learners/regret_matching.hpp"
#include "poise/solve/method.hpp"

namespace poise {

/// Counterfactual regret minimisation in which the players take turns, each facing the other's
/// newest plan.
///
/// The gap is the sum of what each plan concedes to a best response, whatever the other plan is. So
/// each player keeps the plan that has conceded least, be it an iterate, an average or an offer.
class Turns final : public Method {
 public:
  /// The game must outlive this.
  Turns(const SequenceForm& game, const RegretRule& rule);

  Work step(double target) override;
  [[nodiscard]] std::vector<Candidate> candidates() const override;
  void visit(Fields& fields) override;

  /// Keeps a plan from elsewhere if it is the best yet.
  void offer(Index player, In plan);

  /// The kept plans, and their gap with no allowance for rounding.
  [[nodiscard]] Vector best() const;
  [[nodiscard]] double estimate() const;
  [[nodiscard]] Index rounds() const { return rounds_; }

 private:
  struct Player {
    std::unique_ptr<Learner> learner;
    Vector losses;  // the opponent's, against this player
    // Weighted sums of the plans and of those losses.
    Vector plans_sum;
    Vector losses_sum;
    Vector best;
    double conceded = infinity;
  };

  [[nodiscard]] Player make_player(Index player, const RegretRule& rule) const;
  /// As `offer`, given the opponent's losses, which it spoils. They and the plan are `weight` times
  /// too large.
  void consider(Index player, In plan, Out losses, double weight);

  const SequenceForm& game_;
  RegretRule rule_;
  PerPlayer<Player> players_;
  double weight_ = 0;
  Index rounds_ = 0;
};

}  // namespace poise
