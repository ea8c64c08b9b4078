#include "games/primal_dual.hpp"

#include <cmath>

#include "core/random.hpp"
#include "core/vectors.hpp"
#include "games/metric.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// The row player loses what the matrix pays.
double loss_sign(Index player) { return player == row_player ? -1 : 1; }

}  // namespace

PrimalDual::PrimalDual(const MatrixGame& game)
    : game_(game),
      passes_(kernels<PrimalDualKernels>()),
      payoffs_(make_rough(game)),
      weights_(strategy_weights(game, *payoffs_)),
      players_{make_player(row_player), make_player(column_player)} {
  const double norm = estimate_norm();
  step_ = 1 / std::max(norm, 1e-3);
  const auto mean_weight = [&](const Player& player) {
    return sum(player.weights) / static_cast<double>(player.weights.size());
  };
  balance_ = std::sqrt(mean_weight(players_[row_player]) / mean_weight(players_[column_player]));

  for (Player& player : players_) scale(1 / sum(player.weights), player.weights, player.image.mix);
  gap_ = -respond(row_player) - respond(column_player);
  restart();
}

PrimalDual::Player PrimalDual::make_player(Index player) const {
  const In weights = game_.part(player).of(In(weights_));
  Vector inverse(weights.begin(), weights.end());
  for (double& weight : inverse) weight = 1 / weight;
  const Position zero{Vector(weights.size()), Vector(weights.size())};
  return {Simplex(weights.size()),           weights, std::move(inverse), zero, zero, zero, zero,
          std::vector<float>(weights.size())};
}

// Power iteration for the norm of A in the metric, on the directions that stay on the simplices.
// Leaving out the others matters: they hold the payoffs' means, which can be far larger.
double PrimalDual::estimate_norm() {
  // Turns a player's losses into the unit direction of steepest descent, and returns their norm.
  const auto steepest = [](Player& player) {
    const In loss = player.image.loss;
    Vector& direction = player.image.mix;
    const double mean = dot(player.weights, loss) / sum(player.weights);
    double squares = 0;
    for (Index i = 0; i < loss.size(); ++i) {
      direction[i] = player.weights[i] * (loss[i] - mean);
      squares += direction[i] * (loss[i] - mean);
    }
    if (squares > 0) scale(1 / std::sqrt(squares), direction, direction);
    return std::sqrt(squares);
  };
  Player& columns = players_[column_player];
  for (Index j = 0; j < columns.weights.size(); ++j) {
    columns.image.loss[j] = (uniform(2, j) - 0.5) / std::sqrt(columns.weights[j]);
  }
  double norm = steepest(columns);
  for (Index pass = 0; pass < 4; ++pass) {
    heed_interrupt();
    respond(pass % 2);
    norm = steepest(players_[pass % 2]);
  }
  return norm;
}

void PrimalDual::iterate() {
  if (!payoffs_) payoffs_ = make_rough(game_);
  ++iterations_;
  const double tau = step_ / balance_;
  const double sigma = step_ * balance_;
  Player& rows = players_[row_player];
  move(row_player, tau);
  gap_ = -respond(column_player);
  move(column_player, sigma);
  gap_ -= respond(row_player);

  // |T z - z| in the norm in which T is firmly non-expansive. That is a norm only while the step is
  // small enough, so a coupling that nearly cancels the distances shows that it is not.
  const double distances = squared_distance(row_player, rows.current) / tau +
                           squared_distance(column_player, players_[column_player].current) / sigma;
  const double coupling =
      2 * passes_.product(rows.image.mix, rows.current.mix, rows.image.loss, rows.current.loss);
  const double residual = std::sqrt(std::max(0.0, distances - coupling));
  if (since_restart_ == 0) first_residual_ = residual;

  const auto age = static_cast<double>(since_restart_);
  const bool progressed = residual <= 0.2 * first_residual_ ||
                          (residual <= 0.8 * first_residual_ && residual > last_residual_);
  if (since_restart_ > 0 && coupling > 0.95 * distances) {
    step_ *= 0.7;
    restart();
  } else if (age >= 3 && (progressed || age >= 0.36 * static_cast<double>(iterations_))) {
    if (distances > 0) step_ = std::min(step_ * 1.25, 1e9);
    rebalance();
    restart();
  } else {
    const double share = (age + 1) / (age + 2);
    for (Player& player : players_) {
      passes_.reflect(share, player.image.mix, player.anchor.mix, player.current.mix);
      passes_.reflect(share, player.image.loss, player.anchor.loss, player.current.loss);
    }
    last_residual_ = residual;
    ++since_restart_;
  }
}

void PrimalDual::move(Index player, double step) {
  Player& mover = players_[player];
  // The column player moves second, against the row player's extrapolated mix.
  const In new_loss = player == column_player ? mover.image.loss : mover.current.loss;
  passes_.descend(mover.current.mix, mover.weights, mover.current.loss, new_loss, step, mover.level,
                  mover.image.mix);
  mover.level -=
      mover.simplex.project_weighted(mover.image.mix, mover.weights, mover.image.mix) / step;
  // A step so long that rounding swallowed the total ends at the best reply.
  if (!(std::abs(sum(mover.image.mix) - 1) < 1e-3)) {
    mover.level = mover.simplex.linear_min(new_loss, mover.image.mix).value();
  }
}

double PrimalDual::respond(Index player) {
  Player& self = players_[player];
  Player& opponent = players_[opponent_of(player)];
  passes_.narrow_change(opponent.image.mix, opponent.base.mix, opponent.rough.data());
  constexpr double effort_per_strategy = 60;
  constexpr double effort_per_call = 2000;
  effort_ += payoffs_->multiply(player, opponent.rough, self.rough) + effort_per_call +
             effort_per_strategy * static_cast<double>(self.rough.size());
  return passes_.add_change(self.base.loss, loss_sign(player), self.rough.data(), self.image.loss);
}

double PrimalDual::squared_distance(Index player, const Position& from) const {
  const Player& mover = players_[player];
  return passes_.squared_distance(mover.inverse_weights, mover.image.mix, from.mix);
}

// Moves the ratio of the two steps halfway to that of the distances travelled since the restart.
void PrimalDual::rebalance() {
  const double rows = squared_distance(row_player, players_[row_player].anchor);
  const double columns = squared_distance(column_player, players_[column_player].anchor);
  if (rows > 1e-28 && columns > 1e-28) balance_ = std::sqrt(balance_ * std::sqrt(columns / rows));
}

void PrimalDual::restart() {
  // Float32 multiplies only the change from the base point, so its error is in proportion to that.
  double change = 0;
  for (const Player& player : players_) {
    for (Index i = 0; i < player.weights.size(); ++i) {
      change += std::abs(player.image.mix[i] - player.base.mix[i]);
    }
  }
  if (gap_ < 3e-6 * change) rebase();
  for (Player& player : players_) player.current = player.anchor = player.image;
  since_restart_ = 0;
}

void PrimalDual::rebase() {
  Vector payoffs(weights_.size());
  game_.expect(point(), payoffs_->shift(), payoffs);
  gap_ = 0;
  for (const Index player : {row_player, column_player}) {
    Position& image = players_[player].image;
    scale(loss_sign(player) / game_.spread(), game_.part(player).of(In(payoffs)), image.loss);
    // Keeps the losses of penalised strategies within what the rough matrix holds.
    for (double& loss : image.loss) loss = std::clamp<double>(loss, -rough_limit, rough_limit);
    players_[player].base = image;
    gap_ -= survey(image.loss).least;
  }
}

Vector PrimalDual::point() const {
  Vector z(weights_.size());
  for (const Index player : {row_player, column_player}) {
    const In mix = players_[player].image.mix;
    scale(1 / sum(mix), mix, game_.part(player).of(Out(z)));
  }
  return z;
}

Index PrimalDual::support(Index player) const {
  return survey(players_[player].image.mix).nonzeros;
}

void PrimalDual::visit(Fields& fields) {
  for (const Index k : {row_player, column_player}) {
    Player& player = players_[k];
    Fields own = fields.within(std::to_string(k));
    own.part("current", player.current);
    own.part("image", player.image);
    own.part("anchor", player.anchor);
    own.part("base", player.base);
    own("level", player.level);
  }
  fields("step", step_);
  fields("balance", balance_);
  fields("gap", gap_);
  fields("first_residual", first_residual_);
  fields("last_residual", last_residual_);
  fields("since_restart", since_restart_);
  fields("iterations", iterations_);
  fields("effort", effort_);
}

}  // namespace poise
