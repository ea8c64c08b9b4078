// Imitation in a simulator of your own. The expert steers by both coordinates of a noisy plant, and
// the learner sees only the first. Cloning the expert makes the plant unstable.
#include <iostream>
#include <poise/control/imitate.hpp>
#include <random>

namespace {

class Plant final : public poise::Simulator {
 public:
  [[nodiscard]] poise::ActionSpace actions() const override {
    return poise::ActionSpace::box({-poise::infinity}, {poise::infinity});
  }
  [[nodiscard]] poise::Index feature_count() const override { return 1; }

  void reset(std::uint64_t seed) override {
    random_.seed(seed);
    noise_.reset();
    seen_ = noise_(random_);
    hidden_ = noise_(random_);
  }
  void features(poise::Out out) override { out[0] = seen_; }
  void expert(poise::Out action) override { action[0] = 0.266 * seen_ - 0.947 * hidden_; }

  poise::EpisodeStep step(poise::In action) override {
    const double u = action[0];
    const double cost = seen_ * seen_ + hidden_ * hidden_ + 0.1 * u * u;
    const double next = -0.5 * seen_ + hidden_ + u + noise_(random_);
    hidden_ = 0.5 * (seen_ + hidden_ + u) + noise_(random_);
    seen_ = next;
    return {.reward = -cost};
  }

 private:
  std::mt19937_64 random_{std::random_device()()};
  std::normal_distribution<double> noise_;
  double seen_ = 0;
  double hidden_ = 0;
};

}  // namespace

int main() try {
  Plant plant;
  const poise::ImitationResult result =
      poise::imitate(poise::rollouts_of(plant), {.episodes = 50, .horizon = 50});
  std::cout << "u = " << result.x[0] << " x\n" << result.report << '\n';
  return result.reward.value().value > result.cloning_reward.value().value / 10 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
