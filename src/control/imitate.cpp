#include "poise/control/imitate.hpp"

#include <array>

#include "control/centring.hpp"
#include "control/headline.hpp"
#include "control/imitation_learners.hpp"
#include "control/journal.hpp"
#include "control/refit_learners.hpp"
#include "control/samples.hpp"
#include "core/vectors.hpp"
#include "poise/core/digest.hpp"
#include "poise/geometry/box.hpp"
#include "poise/learners/response_learners.hpp"

namespace poise {
namespace {

struct Task {
  ActionSpace actions;
  Index features = 0;
  PolicyKind usual_policy = PolicyKind::linear;
  bool sampled = false;
  std::function<std::unique_ptr<ImitationWorld>(const Lesson&)> make_world;
  std::function<Digest()> identity = {};
};

void check_method(const ImitationOptions& options, const ActionSpace& actions) {
  static constexpr std::array<std::string_view, 8> methods{
      "auto", "cloning", "dagger", "greedy", "damped", "aggrevate", "gradient", "mirror-descent"};
  const std::string& method = options.method;
  if (std::find(methods.begin(), methods.end(), method) == methods.end()) {
    refuse("method is '", method, "'; choose auto, cloning, dagger, greedy, damped, aggrevate, ",
           "gradient or mirror-descent");
  }
  const auto only = [](bool misplaced, const char* option, const char* takers) {
    if (misplaced) refuse(option, " is only for ", takers, "; name the method, or leave it out");
  };
  only(options.mixing != 0 && method != "dagger" && method != "aggrevate", "mixing",
       "dagger and aggrevate");
  only(options.damping && method != "damped", "damping", "damped");
  only(options.step && method != "gradient" && method != "mirror-descent", "step",
       "gradient and mirror-descent");
  if (!(options.mixing >= 0 && options.mixing <= 1)) {
    refuse("mixing is ", options.mixing, "; it must lie between 0 and 1");
  }
  if (options.step) check_positive(*options.step, "step");
  if (method == "cloning" && !options.x0.empty()) refuse("cloning has no start; leave out x0");
  if (method == "aggrevate" && !actions.is_discrete()) {
    refuse("aggrevate tries every action, so it needs finitely many; use dagger or the default");
  }
}

Lesson lesson_for(const Task& task, const ImitationOptions& options) {
  check_method(options, task.actions);
  Lesson lesson{.policy = options.policy.value_or(task.usual_policy)};
  const bool softmax = lesson.policy == PolicyKind::softmax;
  if (softmax && !task.actions.is_discrete()) {
    refuse("a softmax policy needs finitely many actions; use a linear one");
  }
  // With no ridge, a softmax fit to an expert that it can match has no minimum.
  if (options.ridge && (softmax || options.ridge != 0.0)) {
    check_positive(*options.ridge, softmax ? "a softmax policy's ridge" : "a ridge other than 0");
  }
  // Least squares on +1 and -1 leaves large residuals, which rich features would chase.
  const double usual_ridge = task.sampled && task.actions.is_discrete() && !softmax ? 3e-2 : 1e-3;
  lesson.ridge = {options.ridge.value_or(usual_ridge), !options.ridge};
  if (options.stability && (task.sampled || options.method != "auto")) {
    refuse("stability needs an exact model and the default method; leave it out");
  }
  const Index outputs = task.actions.outputs();
  if (task.features == 0 || std::max(task.features, outputs) > most_fitted_weights ||
      (softmax && task.features * outputs > most_fitted_weights)) {
    refuse("there are ", task.features, " features and ", outputs, " actions; the limit is ",
           most_fitted_weights,
           " of each, and for a softmax policy of their product; use fewer, or a linear policy");
  }
  if (!options.x0.empty()) check_vector(options.x0, task.features * outputs, "x0");
  const Index exact_rounds = options.method == "auto" ? 1000 : 100;
  lesson.rounds = options.rounds.value_or(task.sampled ? 10 : exact_rounds);
  if (lesson.rounds > 1'000'000) refuse("rounds is ", lesson.rounds, "; the limit is a million");
  if (options.method == "cloning") lesson.rounds = 0;
  return lesson;
}

std::string_view remedy(const ImitationResult& result, bool automatic) {
  if (result.status == Status::interrupted) return "This is the policy of the finished rounds.";
  if (result.status == Status::time_limit) return "Raise max_seconds.";
  if (result.status == Status::non_finite)
    return "The states overflow: shorten the horizon, or give another x0.";
  if (!automatic) return "The default method also settles where this one cycles or sticks.";
  if (result.status == Status::call_limit) return "Raise rounds, or loosen tol.";
  if (result.status == Status::stalled) {
    return "Loosen tol, or subtract a typical value from each feature that lies far from 0.";
  }
  return "There may be no equilibrium: try a softmax policy, more ridge or other features.";
}

// A line of advice if the policy earns less than cloning.
std::string beside_cloning(const ImitationResult& result, std::string_view method) {
  if (!result.reward || !result.cloning_reward) return {};
  const auto range = [](const Estimate& estimate) {
    if (estimate.interval && estimate.interval->upper < infinity) return *estimate.interval;
    const double rounding = 1e-6 * std::abs(estimate.value);
    return Interval{estimate.value - rounding, estimate.value + rounding};
  };
  if (!(range(*result.reward).upper < range(*result.cloning_reward).lower)) return {};
  const bool untried = method != "aggrevate" && result.policy.actions.is_discrete();
  return concat("\nThis policy ", result.reward->interval ? "earned" : "earns",
                " less than cloning: agreeing with the expert is not the same as earning. ",
                "Try other features", untried ? ", or the method aggrevate." : ".");
}

std::string report_of(const ImitationResult& result, const ImitationOptions& options,
                      bool finished) {
  const auto shown = [](const std::optional<Estimate>& estimate) {
    return estimate ? describe(*estimate) : "not measured";
  };
  std::string text =
      concat("Return ", shown(result.reward), "; the expert ", shown(result.expert_reward),
             "; behaviour cloning ", shown(result.cloning_reward), ".\n");
  if (finished) {
    text += concat("Finished ", result.rounds.size(),
                   result.rounds.size() == 1 ? " round (" : " rounds (");
    if (result.expert_queries > 0) text += concat(result.expert_queries, " expert queries, ");
    text += concat(to_text(result.seconds, result.seconds < 100 ? 2 : 6), " s).");
  } else {
    text += headline(result);
  }
  text += concat("\nGap to the best fit on its own states ", shown(result.gap), "; dynamic regret ",
                 describe(result.dynamic_regret), ".");
  if (result.reward && result.reward->interval) text += "\nRanges are 95% intervals from samples.";
  if (result.stability) text += concat("\n", result.stability->summary());
  text += beside_cloning(result, options.method);
  if (!finished && !result.converged())
    text += concat("\n", remedy(result, options.method == "auto"));
  return text;
}

class Imitation final {
 public:
  Imitation(const Task& task, const ImitationOptions& options)
      : task_(task),
        options_(options),
        lesson_(lesson_for(task, options)),
        all_rounds_(task.sampled && !options.stop.tol && !options.stop.atol),
        clock_(stop_rule(), options.observer),
        cloned_(task.features * task.actions.outputs()) {
    lesson_.poll = clock_.poll();
    world_ = task.make_world(lesson_);
  }

  ImitationResult run() && {
    if (clock_.attempt([&] { prepare(); })) {
      play();
    } else {
      result_.status = clock_.halted().value();
      result_.x = result_.last = cloned_;
      result_.certificate.measure = Measure::residual;
      result_.expert_queries = world_->expert_queries();
    }
    result_.seconds = clock_.seconds();
    result_.policy = {task_.actions, lesson_.policy, result_.x};
    const bool finished =
        result_.status == Status::call_limit && (all_rounds_ || options_.method == "cloning");
    result_.report = report_of(result_, options_, finished);
    return std::move(result_);
  }

 private:
  [[nodiscard]] StopRule stop_rule() const {
    StopRule stop = options_.stop;
    stop.max_calls = std::min(stop.max_calls, lesson_.rounds);
    if (all_rounds_) stop.tol = 0;
    return stop;
  }

  // Round 0 is the expert's own, and its fit is behaviour cloning.
  void prepare() {
    result_.expert_reward = world_->visit(cloned_, 1, 0);
    Vector fit = cloned_;
    world_->objective().minimize(fit);
    if (!all_finite(fit)) refuse("the expert's own states overflow; shorten the horizon");
    const Index outputs = task_.actions.outputs();
    WeightUnits units(world_->survey_features(), outputs);
    if (options_.method == "auto" && world_->has_far_features()) {
      units = WeightUnits::by_curvature(world_->objective().curvature(), outputs, lesson_.poll);
    }
    cloned_ = std::move(fit);

    Index earlier_queries = 0;
    if (options_.method == "aggrevate") {
      earlier_queries = world_->expert_queries();
      lesson_.advantages = true;
      world_ = task_.make_world(lesson_);
    }
    loss_ = std::make_unique<ImitationLoss>(*world_, units, options_.mixing, earlier_queries);
    Vector start = options_.x0.empty() ? cloned_ : options_.x0;
    units.multiply(start);
    learner_ = make_learner(start);
    // Otherwise the first round measures it.
    if (options_.mixing > 0 || !options_.x0.empty()) {
      result_.cloning_reward = world_->evaluate(cloned_);
    }
  }

  // A step that the caller gives is for the weights as they are. Empty is the Euclidean metric.
  [[nodiscard]] Vector gradient_metric() const {
    if (!options_.step || loss_->units().plain()) return {};
    const Index n = task_.features;
    Vector metric(n * n);
    for (Index j = 0; j < n; ++j) metric[j * (n + 1)] = std::pow(loss_->units().factor(j), -2);
    return metric;
  }

  std::unique_ptr<Learner> make_learner(In start) {
    const std::string& method = options_.method;
    const SetPtr over = whole_space(start.size());
    if (method == "gradient" || method == "mirror-descent") {
      const Vector metric = method == "gradient" ? gradient_metric() : loss_->curvature();
      return curved_descent(*loss_, start, metric, options_.step);
    }
    if (method == "aggrevate" || method == "cloning") {
      return std::make_unique<FollowTheLeader>(over, start);
    }
    if (method != "dagger" && (method != "auto" || !task_.sampled)) {
      return make_refit_learner(method, options_.damping, over, start, true);
    }
    std::unique_ptr<Learner> leader = method == "auto"
                                          ? balanced_leader(loss_->objective(), start)
                                          : std::make_unique<FollowTheLeader>(over, start);
    if (options_.x0.empty()) leader->tell_loss(*loss_);
    return leader;
  }

  [[nodiscard]] std::uint64_t fingerprint() const {
    if (options_.stop.checkpoint.empty()) return 0;
    const Vector numbers{lesson_.policy == PolicyKind::softmax ? 1.0 : 0.0,
                         options_.ridge.value_or(-1), options_.mixing, options_.damping.value_or(0),
                         options_.step.value_or(0)};
    return task_.identity().add_all(options_.method).add_all(numbers).add_all(options_.x0).value();
  }

  void play() {
    const auto* settle = dynamic_cast<const Settle*>(learner_.get());
    const bool plain = settle == nullptr;
    if (!plain) loss_->rehearse_for(clock_);
    const RefitRules rules{.give_last = plain,
                           .patient = plain,
                           .all_rounds = all_rounds_,
                           .exact = !task_.sampled,
                           .fingerprint = fingerprint()};
    static_cast<RefitResult&>(result_) = play_refits(*loss_, *learner_, clock_, rules);
    loss_->report_to(result_);
    if (!result_.cloning_reward) {
      result_.cloning_reward = result_.rounds.empty() ? result_.reward : result_.rounds[0].reward;
    }
    if (result_.reward && result_.reward->value == -infinity && !clock_.halted())
      result_.status = Status::non_finite;
    if (options_.stability && !plain && result_.converged()) judge_stability(*settle);
    if (clock_.halted() == Status::interrupted) result_.status = Status::interrupted;
  }

  void judge_stability(const Settle& settle) {
    const auto probe = [&](In x, Out refit) {
      loss_->query(x, 0);
      ++result_.calls;
      copy(loss_->refitted(), refit);
    };
    clock_.attempt(
        [&] { result_.stability = settle.stability(probe, probes_after(result_.calls)); });
  }

  const Task& task_;
  const ImitationOptions& options_;
  Lesson lesson_;
  bool all_rounds_;
  RefitClock clock_;
  Vector cloned_;
  std::unique_ptr<ImitationWorld> world_;
  std::unique_ptr<ImitationLoss> loss_;
  std::unique_ptr<Learner> learner_;
  ImitationResult result_;
};

ImitationResult imitate_table(const TabularMDP& mdp, In expert, const Matrix& features,
                              const ImitationOptions& options) {
  const Task task{
      ActionSpace::discrete(mdp.actions()),
      features.columns(),
      PolicyKind::softmax,
      false,
      [&](const Lesson& lesson) { return tabular_world(mdp, expert, features, lesson); },
      [&] { return Digest().add(mdp.fingerprint()).add_all(expert).add(features.fingerprint()); }};
  return Imitation(task, options).run();
}

}  // namespace

ImitationResult imitate(const RolloutSource& source, const RolloutOptions& rollouts,
                        const ImitationOptions& options) {
  check_rollouts(source, rollouts);
  ImitationOptions own = options;
  Journal journal(own.stop, identity_of(source, rollouts));
  const RolloutSource kept = journal.kept(source);
  const Task task{source.actions, source.features, PolicyKind::linear, true,
                  [&](const Lesson& lesson) { return sampled_world(kept, rollouts, lesson); }};
  return journal.run([&] { return Imitation(task, own).run(); });
}

ImitationResult imitate(const TabularMDP& mdp, In expert, const Matrix& features,
                        const ImitationOptions& options) {
  // Only the default ridge leaves the origins free, and plain gradient steps depend on them.
  const bool movable = !options.ridge && options.method != "gradient" &&
                       features.rows() == mdp.states() && features.columns() <= most_fitted_weights;
  const std::optional<Centring> centring = movable ? Centring::of(features) : std::nullopt;
  if (!centring) return imitate_table(mdp, expert, features, options);

  ImitationOptions own = options;
  if (own.x0.size() == features.columns() * mdp.actions()) centring->to_centred(own.x0);
  ImitationResult result = imitate_table(mdp, expert, centring->features(), own);
  for (Vector* weights : {&result.x, &result.last, &result.policy.weights}) {
    centring->to_original(*weights);
  }
  for (ImitationRound& round : result.rounds) centring->to_original(round.weights);
  return result;
}

ImitationResult imitate(const LinearQuadratic& system, const Matrix& gain, const Matrix& features,
                        const ImitationOptions& options) {
  const Task task{
      ActionSpace::box(Vector(system.inputs(), -infinity), Vector(system.inputs(), infinity)),
      features.rows(),
      PolicyKind::linear,
      false,
      [&](const Lesson& lesson) { return linear_world(system, gain, features, lesson); },
      [&] {
        return Digest()
            .add(system.fingerprint())
            .add(gain.fingerprint())
            .add(features.fingerprint());
      }};
  return Imitation(task, options).run();
}

}  // namespace poise
