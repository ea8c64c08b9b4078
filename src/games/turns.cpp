#include "games/turns.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/learners/counterfactual_regret.hpp"

namespace poise {

Turns::Turns(const SequenceForm& game, const RegretRule& rule)
    : game_(game),
      rule_(rule),
      players_{make_player(row_player, rule), make_player(column_player, rule)} {}

Turns::Player Turns::make_player(Index player, const RegretRule& rule) const {
  const TreeplexPtr& plans = game_.tree().treeplex(player);
  const Index replies = game_.treeplex(opponent_of(player)).dim();
  auto learner = std::make_unique<CounterfactualRegret>(
      plans, std::make_shared<RegretMatching>(plans->behaviours(), rule, game_.threads()));
  heed_interrupt();
  Vector first(learner->ask().begin(), learner->ask().end());
  return {std::move(learner), Vector(replies), Vector(plans->dim()), Vector(replies),
          std::move(first)};
}

Work Turns::step(double /*target*/) {
  ++rounds_;
  // A review costs about half a round.
  const bool review = rounds_ <= 2 || rounds_ % (rounds_ < 256 ? 4 : 16) == 0;
  for (const Index mover : {row_player, column_player}) {
    const Index other = opponent_of(mover);
    Player& faced = players_[other];
    const In plan = faced.learner->ask();
    game_.losses(mover, plan, faced.losses);
    const double weight = players_[mover].learner->tell(faced.losses);
    if (mover == row_player) weight_ += weight;
    add_scaled(faced.plans_sum, weight, plan, faced.plans_sum);
    add_scaled(faced.losses_sum, weight, faced.losses, faced.losses_sum);
    if (!review) continue;
    consider(other, plan, faced.losses, 1);
    copy(faced.losses_sum, faced.losses);
    consider(other, faced.plans_sum, faced.losses, weight_);
  }
  return {.calls = 1, .estimate = estimate()};
}

void Turns::consider(Index player, In plan, Out losses, double weight) {
  const double conceded = -game_.treeplex(opponent_of(player)).add_least(losses) / weight;
  if (!(conceded <= players_[player].conceded)) return;
  players_[player].conceded = conceded;
  scale(1 / weight, plan, players_[player].best);
}

void Turns::offer(Index player, In plan) {
  game_.losses(opponent_of(player), plan, players_[player].losses);
  consider(player, plan, players_[player].losses, 1);
}

double Turns::estimate() const {
  return std::max(0.0, players_[row_player].conceded + players_[column_player].conceded);
}

Vector Turns::best() const {
  Vector plans(game_.set()->dim());
  for (const Index player : {row_player, column_player}) {
    copy(players_[player].best, game_.part(player).of(Out(plans)));
  }
  return plans;
}

std::vector<Candidate> Turns::candidates() const {
  // Near an equilibrium, actions that should have probability 0 keep some dust. Without it the
  // strategies are easier to read and often exact, but the certificate decides.
  const double dust = std::sqrt(estimate() / game_.traits().scale);
  std::vector<Candidate> points(dust < 1e-3 ? 2 : 1);
  for (Candidate& point : points) point = {PointKind::best, best()};
  if (points.size() == 1) return points;
  for (const Index player : {row_player, column_player}) {
    const Treeplex& treeplex = game_.treeplex(player);
    const Out plan = game_.part(player).of(Out(points[0].x));
    treeplex.to_behaviour(plan, plan);
    for (double& share : plan) share = share < std::max(dust, 1e-9) ? 0 : share;
    treeplex.to_behaviour(plan, plan);
    treeplex.to_plan(plan, plan);
  }
  return points;
}

void Turns::visit(Fields& fields) {
  const Vector numbers{rule_.alpha, rule_.beta, rule_.gamma, rule_.predictive ? 1.0 : 0.0};
  Vector saved = numbers;
  fields("rule", saved);
  if (saved != numbers) refuse("this checkpoint is of another method; use that, or a new file");
  for (const Index k : {row_player, column_player}) {
    Player& player = players_[k];
    Fields own = fields.within(std::to_string(k));
    own("learner", *player.learner);
    own("plans_sum", player.plans_sum);
    own("losses_sum", player.losses_sum);
    own("best", player.best);
    own("conceded", player.conceded);
  }
  fields("weight", weight_);
  fields("rounds", rounds_);
}

}  // namespace poise
