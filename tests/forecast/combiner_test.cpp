#include "poise/forecast/combiner.hpp"

#include "poise/forecast/hindsight.hpp"
#include "support.hpp"

namespace poise::test {
namespace {

const double missing = std::nan("");

TEST(Combiner, ForecastsFromTheAwakeAndLearnsFromTheKnown) {
  const Vector forecasts{missing, missing, 8, 14, 1, 3, missing, 5};
  const Vector targets{1, 10, missing, 4};
  Vector predictions(4);
  Vector weights(8);
  const Score score = Combiner(2).run({forecasts, targets, 2}, predictions, weights);
  EXPECT_TRUE(std::isnan(predictions[0]));
  EXPECT_TRUE(near(In(predictions).subspan(1), {11, 1, 5}, 1e-15));
  EXPECT_TRUE(near(weights, {0, 0, 0.5, 0.5, 1, 0, 0, 1}, 1e-15));
  EXPECT_EQ(score.rounds, 2U);
  EXPECT_EQ(score.loss, 1);
}

TEST(Combiner, LearnsNothingFromABadTable) {
  Combiner combiner(2);
  Vector predictions(2);
  Vector weights(4);
  const Vector forecasts{8, 14, 1, infinity};
  const Vector targets{10, 1};
  EXPECT_TRUE(
      refuses([&] { combiner.run({forecasts, targets, 2}, predictions, weights); }, "[1, 1]"));
  EXPECT_TRUE(near(combiner.weights(), {0.5, 0.5}, 0));
}

// Between experts that say 0 and 1, a mix is any number: the best is the targets' mean or quantile.
TEST(Hindsight, FindsTheMeanTheMedianAndAQuantile) {
  const Vector targets{0.1, 0.2, 0.3, 0.5, 0.9};
  const Vector forecasts{0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
  for (const auto& [loss, best, least] : {std::tuple(ForecastLoss(), 0.4, 0.08),
                                          {ForecastLoss("absolute"), 0.3, 0.22},
                                          {ForecastLoss("pinball", 0.7), 0.5, 0.11}}) {
    const FixedMix mix = hindsight({forecasts, targets, 2}, loss).value().best_mix.value();
    EXPECT_NEAR(mix.weights[1], best, 1e-6);
    EXPECT_NEAR(mix.loss, least, 1e-8);
    EXPECT_LE(mix.lower_bound, least + 1e-15);
    EXPECT_GE(mix.lower_bound, least - 1e-8);
  }
}

}  // namespace
}  // namespace poise::test
