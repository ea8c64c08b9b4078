#include "games/metric.hpp"

#include <algorithm>

#include "core/vectors.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// Writes weights inverse to `sizes`. A size of 0, a line that is all one value, limits no step.
void invert(Vector sizes, Out weights) {
  copy(sizes, weights);
  std::erase(sizes, 0.0);
  const double usual = sizes.empty() ? 1 : median(sizes);
  for (double& weight : weights) weight = weight > 0 ? std::clamp(usual / weight, 1e-24, 1e4) : 1;
}

std::vector<float> as_shares(In weights) {
  const double total = sum(weights);
  std::vector<float> shares(weights.size());
  std::transform(weights.begin(), weights.end(), shares.begin(),
                 [&](double weight) { return static_cast<float>(weight / total); });
  return shares;
}

// Weighs `player`'s strategies given the opponent's weights and means, and returns their means.
std::vector<float> weigh(const MatrixGame& game, const RoughPayoffs& payoffs, Index player,
                         std::span<const float> opponent_means, Out weights) {
  heed_interrupt();
  const In opponent = game.part(opponent_of(player)).of(weights);
  Vector sizes;
  std::vector<float> means;
  for (const auto& [mean, variance] :
       payoffs.moments(player, as_shares(opponent), opponent_means)) {
    // Far from the typical payoff, float32's rounding is itself a spread.
    sizes.push_back(variance + 1e-10 * mean * mean);
    means.push_back(static_cast<float>(mean));
  }
  invert(std::move(sizes), game.part(player).of(weights));
  return means;
}

}  // namespace

Vector strategy_weights(const MatrixGame& game, const RoughPayoffs& payoffs) {
  heed_interrupt();
  Vector weights(game.set()->dim());
  // A huge payoff is the column player's penalty, so it is first laid to the column's charge. One
  // far below the others then shows in the variance of its row.
  Vector risks = payoffs.column_maxima();
  constexpr double ordinary = 4;
  for (double& risk : risks) risk = risk > ordinary ? risk * risk : ordinary * ordinary;
  invert(std::move(risks), game.part(column_player).of(Out(weights)));

  const std::vector<float> no_means(game.matrix().columns());
  const std::vector<float> row_means = weigh(game, payoffs, row_player, no_means, weights);
  weigh(game, payoffs, column_player, row_means, weights);
  return weights;
}

}  // namespace poise
