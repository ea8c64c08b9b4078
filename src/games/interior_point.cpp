#include "games/interior_point.hpp"

#include <cmath>
#include <numeric>

#include "core/vectors.hpp"

namespace poise {
namespace {

// With the column player's equations negated, the linear system is symmetric.
double sign_of(Index player) { return player == row_player ? 1 : -1; }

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

InteriorPoint::InteriorPoint(const SequenceForm& game)
    : game_(game), places_(deepest_first(game)), system_(couplings()) {}

// A fork's value follows its actions, by when its pivot is no longer 0.
PerPlayer<InteriorPoint::Places> InteriorPoint::deepest_first(const SequenceForm& game) {
  PerPlayer<Places> places;
  PerPlayer<std::span<const std::uint32_t>> left;
  for (const Index player : {row_player, column_player}) {
    left[player] = game.tree().depths(player);
    places[player].sequences.resize(game.treeplex(player).dim());
    places[player].forks.resize(game.treeplex(player).forks());
  }
  for (std::uint32_t next = 0; !left[0].empty() || !left[1].empty();) {
    const Index player = left[0].empty() || (!left[1].empty() && left[1].back() > left[0].back());
    const Index fork = left[player].size() - 1;
    left[player] = left[player].first(fork);
    const Range actions = game.treeplex(player).actions(fork);
    for (std::uint32_t& place : actions.of(std::span(places[player].sequences))) place = next++;
    places[player].forks[fork] = next++;
  }
  return places;
}

SparseLdl::Lower InteriorPoint::couplings() const {
  const auto for_each_coupling = [&](const auto& take) {
    const Matrix& losses = game_.tree().losses(row_player);
    for (Index j = 1; j < losses.columns(); ++j) {
      const double* loss = losses.line(j).data();
      for (const Index i : losses.positions(j)) {
        if (i > 0)
          take(places_[row_player].sequences[i], places_[column_player].sequences[j], *loss);
        ++loss;
      }
    }
    for (const Index player : {row_player, column_player}) {
      const Treeplex& treeplex = game_.treeplex(player);
      const auto& [sequences, forks] = places_[player];
      for (Index fork = 0; fork < forks.size(); ++fork) {
        for (const std::uint32_t action : treeplex.actions(fork).of(std::span(sequences))) {
          take(action, forks[fork], -sign_of(player));
        }
        const Index parent = treeplex.parent(fork);
        if (parent > 0) take(sequences[parent], forks[fork], sign_of(player));
      }
    }
  };
  Index size = 0;
  for (const auto& [sequences, forks] : places_) size += sequences.size() - 1 + forks.size();
  SparseLdl::Lower lower{std::vector<Index>(size + 1), {}, {}};
  for_each_coupling([&](Index a, Index b, double) { ++lower.starts[std::min(a, b)]; });
  std::partial_sum(lower.starts.begin(), lower.starts.end(), lower.starts.begin());
  lower.rows.resize(lower.starts.back());
  lower.values.resize(lower.starts.back());
  for_each_coupling([&](std::uint32_t a, std::uint32_t b, double value) {
    const Index at = --lower.starts[std::min(a, b)];
    lower.rows[at] = std::max(a, b);
    lower.values[at] = value;
  });
  return lower;
}

void InteriorPoint::allocate() {
  for (const Index player : {row_player, column_player}) {
    const Treeplex& treeplex = game_.treeplex(player);
    changes_[player] = {Vector(treeplex.dim()), Vector(treeplex.dim()), Vector(treeplex.forks())};
    points_[player] = changes_[player];
    losses_[player].resize(treeplex.dim());
  }
  diagonal_.resize(system_.size());
}

// The plans are drawn a little towards the analytic center. The values are the highest at which
// every x s is at least an even share of the gap.
void InteriorPoint::start(In hint) {
  allocate();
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
  prepare();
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
    const auto& [sequences, forks] = places_[player];
    const double sign = sign_of(player);
    for (Index j = 1; j < x.size(); ++j) {
      diagonal_[sequences[j]] = sign * (slacks[j] / x[j] + damping * magnitudes[j]);
    }
    for (const Index place : forks) diagonal_[place] = -sign * 0.0;
  }
}

void InteriorPoint::subtract_values(Index player, In values, Out losses) const {
  const Treeplex& treeplex = game_.treeplex(player);
  for (Index fork = 0; fork < values.size(); ++fork) {
    for (double& loss : treeplex.actions(fork).of(losses)) loss -= values[fork];
    losses[treeplex.parent(fork)] += values[fork];
  }
}

void InteriorPoint::find_direction(const PerPlayer<Vector>& targets) {
  Vector unknowns(system_.size());
  for (const Index player : {row_player, column_player}) {
    const Treeplex& treeplex = game_.treeplex(player);
    const auto& [x, slacks, values] = points_[player];
    const auto& [sequences, forks] = places_[player];
    // Computing the slacks and the forks' totals afresh undoes the errors of earlier steps.
    Vector& actual = changes_[player].slacks = losses_[player];
    subtract_values(player, values, actual);
    for (Index j = 1; j < x.size(); ++j) {
      unknowns[sequences[j]] = sign_of(player) * (targets[player][j] / x[j] - actual[j]);
    }
    for (Index fork = 0; fork < forks.size(); ++fork) {
      const In shares = treeplex.actions(fork).of(In(x));
      const double excess =
          std::accumulate(shares.begin(), shares.end(), -x[treeplex.parent(fork)]);
      unknowns[forks[fork]] = sign_of(player) * excess;
    }
  }
  system_.solve(unknowns);
  for (const Index player : {row_player, column_player}) {
    const auto& [x, slacks, values] = points_[player];
    const auto& [sequences, forks] = places_[player];
    Point& change = changes_[player];
    for (Index fork = 0; fork < forks.size(); ++fork) change.values[fork] = unknowns[forks[fork]];
    for (Index j = 1; j < x.size(); ++j) {
      change.plan[j] = unknowns[sequences[j]];
      change.slacks[j] = (targets[player][j] - slacks[j] * change.plan[j]) / x[j] - slacks[j];
    }
  }
}

// A player's plan and the opponent's slacks form one linear program, and so share a step.
PerPlayer<double> InteriorPoint::longest_steps() const {
  const auto longest = [&](Index player) {
    const Index other = opponent_of(player);
    return std::min(room(plan(player), changes_[player].plan),
                    room(points_[other].slacks, changes_[other].slacks));
  };
  return {longest(row_player), longest(column_player)};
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

void InteriorPoint::move() {
  const auto shortened = [&](double share) {
    PerPlayer<double> steps = longest_steps();
    for (double& step : steps) step = std::min(1.0, share * step);
    return steps;
  };
  const double mu = complementarity({0, 0});
  PerPlayer<Vector> targets{Vector(plan(0).size()), Vector(plan(1).size())};
  find_direction(targets);
  const double aim = mu * std::pow(complementarity(shortened(1)) / mu, 3);
  for (const Index player : {row_player, column_player}) {
    for (Index j = 1; j < targets[player].size(); ++j) {
      targets[player][j] = aim - changes_[player].plan[j] * changes_[player].slacks[j];
    }
  }
  find_direction(targets);

  const PerPlayer<double> steps = shortened(0.99);
  const double reached = complementarity(steps);
  slow_iterations_ = reached > 0 && reached < 0.9 * mu ? 0 : slow_iterations_ + 1;
  ++iterations_;
  if (!(reached > 0 && reached < infinity)) return;
  for (const Index player : {row_player, column_player}) {
    auto& [x, slacks, values] = points_[player];
    const Point& change = changes_[player];
    add_scaled(x, steps[player], change.plan, x);
    add_scaled(slacks, steps[opponent_of(player)], change.slacks, slacks);
    add_scaled(values, steps[opponent_of(player)], change.values, values);
  }
  prepare();
}

bool InteriorPoint::step() {
  if (!system_.factor(diagonal_)) return false;
  move();
  return true;
}

bool InteriorPoint::done() const { return slow_iterations_ >= 8 || iterations_ >= 100; }

// The factors are not saved: computing them again gives the same bits.
void InteriorPoint::visit(Fields& fields) {
  if (!fields.present("started", started())) return;
  if (fields.loading()) allocate();
  for (const Index player : {row_player, column_player}) {
    Fields own = fields.within(std::to_string(player));
    own("plan", points_[player].plan);
    own("slacks", points_[player].slacks);
    own("values", points_[player].values);
  }
  fields("iterations", iterations_);
  fields("slow_iterations", slow_iterations_);
  if (fields.loading()) prepare();
}

}  // namespace poise
