#pragma once

#include <cstdint>
#include <string>

#include "poise/core/stateful.hpp"
#include "poise/geometry/potential.hpp"
#include "poise/learners/step.hpp"

namespace poise {

struct BanditOptions {
  /// - "scale-free": the log-barrier method of Putta and Agrawal, with adaptive exploration, for
  ///   losses of any size and sign. The default.
  /// - "tsallis-inf": Zimmert and Seldin's, with the reduced-variance estimator. The default when
  ///   there is a `loss_range`.
  /// - "exp3": exponential weights.
  std::string method = {};
  /// A loss outside it is refused. The last two methods need one, and by default take [0, 1].
  std::optional<Interval> loss_range = {};
  std::uint64_t seed = 0;
  /// For "scale-free": what it divides losses by. By default it measures each loss from the
  /// mean of the earlier ones, in units of the largest such deviation so far.
  std::optional<double> unit = {};
  /// For "exp3": another potential, and steps other than sqrt(ln n / (n t)), for losses in [0, 1].
  RegularizerPtr mirror = {};
  Step step = {};
};

/// An arm that was drawn, and the probability that it had then.
struct Pull {
  Index arm = 0;
  double probability = 1;
};

/// Draws one of `arms`, and learns only that arm's loss. Every method follows the regularised
/// leader on importance-weighted losses; they differ in the potential, the step and the estimate.
///
/// A pull carries all that its feedback needs, so losses may be told late, out of order or never.
/// The methods' published guarantees are for feedback that comes before the next pull.
class Bandit final : public Stateful {
 public:
  explicit Bandit(Index arms, BanditOptions options = {});

  /// With the method, and the range that it needs, filled in.
  [[nodiscard]] const BanditOptions& options() const { return options_; }
  /// The distribution of the next pull.
  [[nodiscard]] In probabilities() const { return probabilities_; }

  /// Draws an arm; each call is a new draw.
  Pull ask();
  /// Tell each pull at most once. If it throws, the bandit is as it was.
  void tell(Pull pull, double loss);

  void visit(Fields& fields) override;

 private:
  enum class Method : std::uint8_t { scale_free, tsallis_inf, exp3 };

  void choose_method();
  void check_feedback(Pull pull, double loss) const;
  void learn_in_range(Pull pull, double loss);
  void learn_scale_free(Pull pull, double loss);
  /// Moves to the leader for `step`, after `estimate` more loss on `arm`. `baseline` is added to
  /// the loss of each arm whose weight is at least the last step squared.
  void follow_leader(double step, Index arm, double estimate, double baseline = 0);
  [[nodiscard]] double exploration() const;

  BanditOptions options_;
  Method method_ = Method::scale_free;
  std::unique_ptr<const Mirror> mirror_;

  /// Its theta is -step * (the estimated total losses), up to a constant.
  MirrorPoint leader_;
  MirrorPoint next_;
  Vector probabilities_;
  double step_ = 0;
  Index pulls_ = 0;
  Index lessons_ = 0;

  // The scale-free method's origin and unit, and its sums in that unit.
  double mean_loss_ = 0;
  double unit_ = 0;
  double stability_ = 0;
  double exploration_cost_ = 0;
};

}  // namespace poise
