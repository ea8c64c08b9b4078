#pragma once

#include <cstdint>
#include <functional>

#include "poise/core/errors.hpp"
#include "poise/learners/learner.hpp"
#include "poise/problems/checked_loss.hpp"

namespace poise {

/// What spoils the gradient on its way to the learner. Regret is still charged on the true loss.
struct Noise {
  /// The norm of the noise, whose direction is uniformly random; or, with `draw`, a bound on it.
  double size = 0;
  /// The caller's own noise, which must have mean zero given the past.
  std::function<void(Index round, In x, Out noise)> draw = {};
  /// The norm of an adversary's bias, which always opposes the true gradient.
  double bias = 0;
  /// The caller's own adversary, in place of that one.
  std::function<void(Index round, In x, In gradient, Out bias)> adversary = {};
  std::uint64_t seed = 0;

  [[nodiscard]] bool random() const { return size > 0 || draw; }
  [[nodiscard]] bool any() const { return random() || bias > 0 || adversary; }
};

/// Runs the rounds between a problem and a learner: each decision sets its own loss, of which the
/// learner is shown what it needs. The problem and the learner must outlive it.
class Referee final {
 public:
  /// Refuses a learner that needs more than the problem, or a noisy gradient, can give.
  Referee(const Problem& problem, Learner& learner, Noise noise = {}, Index first_round = 1);

  /// Plays a round, and returns the decision's weight in an average. `inspect()` runs when the loss
  /// is known and before the learner changes, so if anything throws the round has not happened. An
  /// `InvalidArgument` gains the round's number.
  template <class Inspect>
  double play_round(const Inspect& inspect) {
    try {
      reveal();
      inspect();
      const double weight = teach();
      ++round_;
      return weight;
    } catch (const InvalidArgument& error) {
      fail(error);
    }
  }

  /// The round being played, or next to be.
  [[nodiscard]] Index round() const { return round_; }

  /// These describe the latest round. The gradient is the true one, and `shown` the learner's.
  [[nodiscard]] In x() const { return x_; }
  [[nodiscard]] CheckedLoss& loss() { return loss_; }
  [[nodiscard]] In gradient() const { return gradient_; }
  [[nodiscard]] In shown() const { return noise_.any() ? shown_ : gradient_; }
  [[nodiscard]] double bias() const { return bias_; }

  /// All that lasts from one round to the next is its number.
  void visit(Fields& fields) { fields("round", round_); }

 private:
  void reveal();
  void spoil();
  double teach();
  [[noreturn]] void fail(const InvalidArgument& error) const;

  Learner& learner_;
  const Set& set_;
  bool same_set_;
  Noise noise_;
  Index round_;
  CheckedLoss loss_;
  Vector x_;
  Vector gradient_;
  Vector shown_;
  Vector scratch_;
  double bias_ = 0;
};

}  // namespace poise
