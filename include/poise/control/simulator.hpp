// Episodes in a simulator. Each depends only on its plan and number, so they may run anywhere, in
// any order, and give the same bits.
#pragma once

#include <functional>

#include "poise/control/policy.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {

/// The present state of an episode, as a learner meets it.
class Situation {
 public:
  virtual ~Situation() = default;

  virtual void features(Out out) = 0;
  /// Writes the expert's action. Fitted Q-iteration never asks.
  virtual void expert(Out action) = 0;
};

struct EpisodeStep {
  double reward = 0;
  /// The episode is over, and nothing more can be earned.
  bool terminated = false;
  /// The episode is cut short, as by a time limit.
  bool truncated = false;
};

/// The world that a policy acts in. Implement this to use a simulator of your own.
class Simulator : public Situation {
 public:
  [[nodiscard]] virtual ActionSpace actions() const = 0;
  [[nodiscard]] virtual Index feature_count() const = 0;

  /// Starts an episode. The seed and the actions must determine all of it.
  virtual void reset(std::uint64_t seed) = 0;
  virtual EpisodeStep step(In action) = 0;
};

/// What is kept of an episode besides its return.
enum class EpisodeRecord : std::uint8_t {
  nothing,
  labels,       ///< the expert's action in each state
  advantages,   ///< in a few states, what each action loses if the expert then takes over
  transitions,  ///< the features, action and reward of each step
};

struct RolloutPlan {
  Policy policy = {};
  /// The chance, at each step, that the expert acts in the policy's place.
  double expert_share = 0;
  EpisodeRecord record = EpisodeRecord::nothing;
  std::uint64_t seed = 0;
  Range episodes = {};
  /// The most steps of an episode.
  Index horizon = 1000;
};

struct EpisodeLog {
  double reward = 0;
  Index steps = 0;
  Index expert_queries = 0;
  /// How many states `data` describes.
  Index examples = 0;
  /// For a linear policy's labels or advantages, their sufficient statistics, whose size does not
  /// grow with the steps. Otherwise a row for each example.
  Vector data = {};
};

/// One episode's decisions and record. Whoever steps the simulator calls `act` and `earn` in turn.
class Episode final {
 public:
  /// At step `time` take `action`, and from then on follow the expert.
  struct Detour {
    Index time = 0;
    Index action = 0;
  };

  /// The plan must outlive this.
  Episode(const RolloutPlan& plan, Index number, std::optional<Detour> detour = {});

  /// What to reset the simulator with. It is below 2^31.
  [[nodiscard]] std::uint64_t seed() const { return stream_ >> 33U; }
  /// Valid until the next call.
  In act(Situation& now);
  /// Returns whether the episode goes on.
  bool earn(const EpisodeStep& step, Situation& next);

  [[nodiscard]] EpisodeLog& log() { return log_; }
  /// The features where the detour began.
  [[nodiscard]] In features() const { return In(row_).first(plan_->policy.features()); }

 private:
  void read_features(Situation& now);
  void read_expert(Situation& now);
  void record_label();

  const RolloutPlan* plan_;
  std::uint64_t stream_;
  std::optional<Detour> detour_;
  EpisodeLog log_;
  Vector row_;  // the features, then the targets
  Vector expert_;
  Vector action_;
};

/// Plays each of some episodes to its end.
using EpisodeRunner = std::function<void(std::span<Episode>)>;

/// The runner that plays them one after another. It calls `poll`, if given, every few steps.
EpisodeRunner runner_of(Simulator& simulator, Poll poll = {});

/// The logs of the plan's episodes, in order.
std::vector<EpisodeLog> roll_out(const RolloutPlan& plan, const EpisodeRunner& runner);

/// Gives what `roll_out` would, from wherever the episodes run. It should call `poll` often, which
/// throws `Interrupt` when the run must stop.
struct RolloutSource {
  ActionSpace actions = {};
  Index features = 0;
  std::function<std::vector<EpisodeLog>(const RolloutPlan&, const Poll& poll)> collect = {};
};

/// The simulator must outlive the source.
RolloutSource rollouts_of(Simulator& simulator);

struct RolloutOptions {
  /// In each round.
  Index episodes = 5;
  Index horizon = 1000;
  std::uint64_t seed = 0;
};

}  // namespace poise
