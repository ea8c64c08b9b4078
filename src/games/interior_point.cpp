#include "games/interior_point.hpp"

#include <cmath>
#include <numeric>

#include "core/vectors.hpp"
#include "games/newton_system.hpp"

namespace poise {
namespace {

// The longest step along `change` that leaves no entry negative.
double room(In values, In change) {
  double fastest = 0;
  for (Index j = 1; j < values.size(); ++j) fastest = std::max(fastest, -change[j] / values[j]);
  return 1 / fastest;
}

// The plan with the greatest product of its entries. It shares each fork's probability in
// proportion to the sequences below, so that even the deepest have a fair part.
Vector analytic_center(const Treeplex& treeplex) {
  Vector plan(treeplex.dim(), 1);
  treeplex.add_expected(Vector(plan), plan);
  treeplex.to_behaviour(plan, plan);
  treeplex.to_plan(plan, plan);
  return plan;
}

}  // namespace

InteriorPoint::InteriorPoint(const SequenceForm& game, const LdlPattern& pattern, In hint)
    : game_(game), system_(pattern, game.threads()), diagonal_(pattern.places().size(), 1) {
  for (const Index player : {row_player, column_player}) {
    const Treeplex& treeplex = game_.treeplex(player);
    changes_[player] = {Vector(treeplex.dim()), Vector(treeplex.dim()), Vector(treeplex.forks())};
    points_[player] = changes_[player];
    losses_[player] = targets_[player] = changes_[player].plan;
  }
  start(hint);
}

// The plans are drawn a little towards the analytic center. The values are the highest at which
// every x s is at least an even share of the gap.
void InteriorPoint::start(In hint) {
  constexpr double caution = 0.05;
  for (const Index player : {row_player, column_player}) {
    Vector& x = points_[player].plan;
    scale(caution, analytic_center(game_.treeplex(player)), x);
    add_scaled(x, 1 - caution, game_.part(player).of(hint), x);
  }
  double gap = 0;
  for (const Index player : {row_player, column_player}) {
    game_.losses(player, plan(opponent_of(player)), losses_[player]);
    points_[player].slacks = losses_[player];
    gap -= game_.treeplex(player).add_least(losses_[player]);
  }
  const double mu = std::max(gap, 1e-12 * game_.traits().scale) / static_cast<double>(hint.size());
  for (const Index player : {row_player, column_player}) {
    const Treeplex& treeplex = game_.treeplex(player);
    auto& [x, slacks, values] = points_[player];
    for (Index fork = treeplex.forks(); fork-- > 0;) {
      const auto [first, count] = treeplex.actions(fork);
      double value = infinity;
      for (Index j = first; j < first + count; ++j) value = std::min(value, slacks[j] - mu / x[j]);
      for (Index j = first; j < first + count; ++j) {
        slacks[j] = std::max(slacks[j] - value, mu / x[j]);
      }
      slacks[treeplex.parent(fork)] += values[fork] = value;
    }
  }
}

// As mu falls so does s / x, and pivots that small would take all the digits. So each gets a floor,
// in proportion to the payoffs that follow its own sequence, which makes it blind to penalties and
// rare deals elsewhere. It acts as a proximal term, and leaves the solutions as they are.
void InteriorPoint::prepare() {
  constexpr double damping = 1e-7;
  for (const Index player : {row_player, column_player}) {
    const Treeplex& treeplex = game_.treeplex(player);
    const auto& [x, slacks, values] = points_[player];
    Vector magnitudes(x.size());
    Vector behaviour(x.size());
    game_.tree().losses(player).multiply(plan(opponent_of(player)), losses_[player],
                                         {.magnitude = magnitudes});
    treeplex.to_behaviour(x, behaviour);
    treeplex.add_expected(behaviour, magnitudes);
    const Out diagonal = game_.part(player).of(Out(diagonal_));
    const double sign = sign_of(player);
    for (Index j = 1; j < x.size(); ++j) {
      diagonal[j] = sign * (slacks[j] / x[j] + damping * magnitudes[j]);
    }
    fill(values_part(game_, player).of(Out(diagonal_)), -sign * 0.0);
  }
}

void InteriorPoint::subtract_values(Index player, In values, Out losses) const {
  const Treeplex& treeplex = game_.treeplex(player);
  for (Index fork = 0; fork < values.size(); ++fork) {
    for (double& loss : treeplex.actions(fork).of(losses)) loss -= values[fork];
    losses[treeplex.parent(fork)] += values[fork];
  }
}

void InteriorPoint::find_direction() {
  Vector unknowns(diagonal_.size());
  for (const Index player : {row_player, column_player}) {
    const Treeplex& treeplex = game_.treeplex(player);
    const auto& [x, slacks, values] = points_[player];
    const Out on_plan = game_.part(player).of(Out(unknowns));
    const Out on_values = values_part(game_, player).of(Out(unknowns));
    // Computing the slacks and the forks' totals afresh undoes the errors of earlier steps.
    Vector& actual = changes_[player].slacks = losses_[player];
    subtract_values(player, values, actual);
    for (Index j = 1; j < x.size(); ++j) {
      on_plan[j] = sign_of(player) * (targets_[player][j] / x[j] - actual[j]);
    }
    for (Index fork = 0; fork < values.size(); ++fork) {
      const In shares = treeplex.actions(fork).of(In(x));
      const double excess =
          std::accumulate(shares.begin(), shares.end(), -x[treeplex.parent(fork)]);
      on_values[fork] = sign_of(player) * excess;
    }
  }
  system_.solve(unknowns);
  for (const Index player : {row_player, column_player}) {
    const auto& [x, slacks, values] = points_[player];
    Point& change = changes_[player];
    copy(game_.part(player).of(In(unknowns)), change.plan);
    copy(values_part(game_, player).of(In(unknowns)), change.values);
    for (Index j = 1; j < x.size(); ++j) {
      change.slacks[j] = (targets_[player][j] - slacks[j] * change.plan[j]) / x[j] - slacks[j];
    }
  }
}

// A player's plan and the opponent's slacks form one linear program, and so share a step.
PerPlayer<double> InteriorPoint::steps_to_boundary(double share) const {
  const auto step = [&](Index player) {
    const Index other = opponent_of(player);
    return std::min({1.0, share * room(plan(player), changes_[player].plan),
                     share * room(points_[other].slacks, changes_[other].slacks)});
  };
  return {step(row_player), step(column_player)};
}

double InteriorPoint::complementarity(PerPlayer<double> steps) const {
  double total = 0;
  for (const Index player : {row_player, column_player}) {
    const Point& point = points_[player];
    const Point& change = changes_[player];
    for (Index j = 1; j < point.plan.size(); ++j) {
      total += (point.plan[j] + steps[player] * change.plan[j]) *
               (point.slacks[j] + steps[opponent_of(player)] * change.slacks[j]);
    }
  }
  return total / static_cast<double>(game_.set()->dim() - 2);
}

// The nearer a step that aims at 0 would come to it, the lower the real aim.
void InteriorPoint::predict() {
  for (Vector& targets : targets_) fill(targets, 0);
  find_direction();
  mu_ = complementarity({0, 0});
  const double aim = mu_ * std::pow(complementarity(steps_to_boundary(1)) / mu_, 3);
  for (const Index player : {row_player, column_player}) {
    for (Index j = 1; j < targets_[player].size(); ++j) {
      targets_[player][j] = aim - changes_[player].plan[j] * changes_[player].slacks[j];
    }
  }
}

void InteriorPoint::move() {
  const PerPlayer<double> steps = steps_to_boundary(0.99);
  const double reached = complementarity(steps);
  slow_iterations_ = reached > 0 && reached < 0.9 * mu_ ? 0 : slow_iterations_ + 1;
  ++iterations_;
  if (!(reached > 0 && reached < infinity)) return;
  for (const Index player : {row_player, column_player}) {
    auto& [x, slacks, values] = points_[player];
    const Point& change = changes_[player];
    add_scaled(x, steps[player], change.plan, x);
    add_scaled(slacks, steps[opponent_of(player)], change.slacks, slacks);
    add_scaled(values, steps[opponent_of(player)], change.values, values);
  }
}

bool InteriorPoint::step() {
  switch (stage_) {
    case Stage::prepare:
      prepare();
      stage_ = Stage::factor;
      break;
    case Stage::factor:
      if (system_.factor(diagonal_)) stage_ = Stage::predict;
      break;
    case Stage::predict:
      predict();
      stage_ = Stage::correct;
      break;
    case Stage::correct:
      find_direction();
      stage_ = Stage::move;
      break;
    case Stage::move:
      move();
      stage_ = Stage::prepare;
      break;
  }
  return stage_ == Stage::prepare;
}

bool InteriorPoint::done() const { return slow_iterations_ >= 12 || iterations_ >= 200; }

// A loaded run begins its iteration again, which gives the same bits.
void InteriorPoint::visit(Fields& fields) {
  for (const Index player : {row_player, column_player}) {
    Fields own = fields.within(std::to_string(player));
    own("plan", points_[player].plan);
    own("slacks", points_[player].slacks);
    own("values", points_[player].values);
  }
  fields("iterations", iterations_);
  fields("slow_iterations", slow_iterations_);
}

}  // namespace poise
