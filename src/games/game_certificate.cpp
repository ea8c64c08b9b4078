// MatrixGame::certify.
#include <cmath>

#include "core/careful_sum.hpp"
#include "core/vectors.hpp"
#include "games/pure.hpp"
#include "poise/games/matrix_game.hpp"

namespace poise {
namespace {

// The bounds below hold only for mixes with no negative entry, however small.
Vector checked_mixes(const MatrixGame& game, In z) {
  Vector point = checked_point(*game.set(), z, "the pair of strategies");
  for (double& probability : point) probability = std::max(probability, 0.0);
  return point;
}

// What a row earns against y, exactly if that is `origin` wherever y plays.
double row_payoff(const Matrix& matrix, Index row, In y, double origin) {
  double offset = 0;
  for (Index j = 0; j < y.size(); ++j) {
    if (y[j] != 0) offset += (matrix(row, j) - origin) * y[j];
  }
  return origin + offset;
}

// The least distance from `payoff` to a different one.
double finest_difference(const Matrix& matrix, double payoff) {
  double finest = matrix.is_sparse() && payoff != 0 ? std::abs(payoff) : infinity;
  for (const double other : matrix.values()) {
    if (other != payoff) finest = std::min(finest, std::abs(other - payoff));
  }
  return finest;
}

// The best that one player can do against the other's mix.
struct Reply {
  double gain = -infinity;  // never below the exact gain
  double rounding = 0;      // the share of `gain` that allows for rounding
  double magnitude = 0;     // of the terms that were summed
};

Reply best_reply(double sign, In payoffs, In magnitudes, double base_magnitude, In opponent) {
  // A sum of k products is off by at most k roundings of its magnitude. As many again cover the
  // computed total of the mix, whose distance from 1 is added as measured.
  const auto terms = static_cast<double>(survey(opponent).nonzeros);
  const double relative = (terms + 2) * epsilon + 2 * std::abs(sum(opponent) - 1);
  const double underflow = terms * std::numeric_limits<double>::denorm_min();
  Reply best;
  for (Index i = 0; i < payoffs.size(); ++i) {
    const double magnitude = std::abs(magnitudes[i]) + base_magnitude;
    const double rounding = relative * magnitude + (magnitude > 0 ? underflow : 0);
    const double gain = sign * payoffs[i] + rounding;
    if (gain > best.gain) best = {gain, rounding, magnitude};
  }
  return best;
}

}  // namespace

Certificate MatrixGame::certify(In z) const {
  const Vector point = checked_mixes(*this, z);
  const In x = part(row_player).of(In(point));
  const In y = part(column_player).of(In(point));
  // Near an equilibrium the most played row earns nearly the game's value, and measured from that
  // the payoffs in play keep all their digits.
  const Index most_played = argmax(x);
  const double likeliest_payoff = matrix_(most_played, argmax(y));
  const double shift = row_payoff(matrix_, most_played, y, likeliest_payoff);
  Vector payoffs(point.size());
  Vector magnitudes(point.size());
  expect(point, shift, payoffs, magnitudes);

  // A sparse product subtracts the shift only after summing.
  const double base_magnitude = matrix_.is_sparse() ? 2 * std::abs(shift) : 0;
  const auto reply = [&](double sign, Range part, In opponent) {
    return best_reply(sign, part.of(In(payoffs)), part.of(In(magnitudes)), base_magnitude,
                      opponent);
  };
  const Reply row = reply(1, part(row_player), y);
  const Reply column = reply(-1, part(column_player), x);

  Certificate certificate;
  certificate.value = std::max(0.0, row.gain + column.gain) + error_;
  certificate.optimum = {add_towards(shift, -column.gain - error_, -infinity),
                         add_towards(shift, row.gain + error_, infinity)};
  const double rounding = 4 * (row.rounding + column.rounding);
  certificate.floor = rounding + 1.001 * error_;

  // Deviations were measured from the shift; less its distance from the expected payoff, they
  // cannot exceed those measured from that payoff.
  certificate.scale = std::max(0.0, dot(x, part(row_player).of(In(magnitudes))) -
                                        std::abs(dot(x, part(row_player).of(In(payoffs)))));
  // When nearly all play is on one payoff that scale vanishes, so the finest difference that the
  // game makes holds it up. A game with a pure equilibrium may make none but its penalties.
  if (certificate.scale < spread_ / 64 && certificate.value > 0 && !pure_equilibrium(*this)) {
    certificate.scale = std::max(certificate.scale, finest_difference(matrix_, likeliest_payoff));
  }
  // Once only rounding is left, the payoffs that the best replies meet count too, up to the value's
  // size.
  if (row.gain + column.gain <= rounding) {
    const double size = std::max(certificate.scale, std::abs(shift));
    const double met = std::max(row.magnitude, column.magnitude);
    certificate.scale = std::max(certificate.scale, size > 0 ? std::min(met, size) : met);
  }
  return certificate;
}

}  // namespace poise
