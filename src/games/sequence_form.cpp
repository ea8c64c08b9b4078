#include "poise/games/sequence_form.hpp"

#include "games/bilinear_loss.hpp"
#include "poise/core/digest.hpp"
#include "poise/core/machine.hpp"
#include "poise/geometry/product.hpp"

namespace poise {

SequenceForm::SequenceForm(GameTree tree, int threads)
    : tree_(std::move(tree)),
      threads_(usable_threads(threads)),
      set_(std::make_shared<Product>(
          std::vector<SetPtr>{tree_.treeplex(row_player), tree_.treeplex(column_player)})) {}

void SequenceForm::losses(Index player, In opponent, Out gradient) const {
  tree_.losses(player).multiply(opponent, gradient, {.threads = threads_});
}

Traits SequenceForm::traits() const {
  return {.offers = {.best_response = true},
          .constants = {.alpha = 0, .gamma = 0, .monotone = Monotone::skew_symmetric},
          .scale = tree_.payoff_range().upper - tree_.payoff_range().lower,
          .data_error = tree_.error()};
}

std::unique_ptr<Loss> SequenceForm::make_loss() const {
  return std::make_unique<BilinearLoss>(*set_, [this](In z, Out gradient) {
    for (const Index player : {row_player, column_player}) {
      losses(player, part(opponent_of(player)).of(z), part(player).of(gradient));
    }
  });
}

std::uint64_t SequenceForm::fingerprint() const {
  Digest digest;
  for (const Index player : {row_player, column_player}) {
    const Treeplex& plans = treeplex(player);
    for (Index fork = 0; fork < plans.forks(); ++fork) {
      digest.add(plans.parent(fork)).add(plans.actions(fork).size);
    }
  }
  return digest.add_all(tree_.leaves()).value();
}

}  // namespace poise
