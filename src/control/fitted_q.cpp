#include "poise/control/fitted_q.hpp"

#include <cmath>

#include "control/headline.hpp"
#include "control/journal.hpp"
#include "control/outcomes.hpp"
#include "control/q_refit.hpp"
#include "control/refit_learners.hpp"
#include "control/samples.hpp"
#include "core/vectors.hpp"
#include "poise/core/digest.hpp"
#include "poise/geometry/box.hpp"

namespace poise {
namespace {

constexpr Index most_normal_entries = 1U << 26U;

void check_options(const FittedQOptions& options, Index weights) {
  check_discount(options.discount);
  if (options.ridge != 0) check_positive(options.ridge, "a ridge other than 0");
  if (options.temperature) check_positive(*options.temperature, "temperature");
  if (options.ridge > 0 && options.fit == FittedQFit::averager) {
    refuse("the averager takes no ridge; leave it out, or fit by least squares");
  }
  if (!options.x0.empty()) check_vector(options.x0, weights, "x0");
  if (!make_refit_learner(options.method, options.damping, whole_space(1), {}, true)) {
    refuse("method is '", options.method, "'; choose auto, greedy, damped or follow-the-leader");
  }
}

FittedQFit choose_fit(const FeatureRows& features, Index actions, const FittedQOptions& options) {
  const Survey entries = survey(features.values());
  if (entries.nonzeros == 0) refuse("every feature is 0 in every state; give some that vary");
  const bool signed_features = entries.least < 0;
  const FittedQFit fit = options.fit.value_or(
      signed_features || options.ridge > 0 ? FittedQFit::least_squares : FittedQFit::averager);
  if (fit == FittedQFit::averager && signed_features) {
    refuse("the averager needs features of at least 0, and one is ", entries.least,
           "; use tiles, hats or radial features, or fit by least squares");
  }
  const Index n = features.columns();
  if (fit == FittedQFit::least_squares && n * n > most_normal_entries / actions) {
    refuse("least squares on ", n, " features and ", actions, " actions would take over 500 MB; ",
           "use fewer features, or the averager");
  }
  return fit;
}

std::string_view remedy(const FittedQResult& result, const FittedQOptions& options) {
  if (result.status == Status::interrupted) return "These are the best weights so far.";
  if (result.status == Status::time_limit) return "Raise max_seconds, or loosen tol.";
  if (result.status == Status::call_limit) return "Raise max_calls, or loosen tol.";
  if (result.status == Status::stalled) return "Loosen tol, or rescale the rewards.";
  if (result.fit == FittedQFit::least_squares) {
    return "Least squares can stretch its targets, so it may have no fixed point, and damping "
           "does not help. What converges is the averager, on features of at least 0 such as "
           "tiles or hats. A large ridge also settles, but at a cost in return.";
  }
  return options.temperature ? "Exploration shifts too sharply: raise the temperature, or leave "
                               "it out for fixed exploration, which always converges."
                             : "Use a discount below 1, with which the averager always converges.";
}

void write_report(FittedQResult& result, const FittedQOptions& options) {
  result.report =
      result.fit == FittedQFit::averager ? "Fitted by the averager" : "Fitted by least squares";
  if (result.reward) result.report += "; the greedy policy's return is " + describe(*result.reward);
  result.report += ".\n" + headline(result);
  if (result.dead_ends > 0) {
    result.report += concat(
        "\nThe data lead to ", result.dead_ends, result.dead_ends == 1 ? " state" : " states",
        " in which they show no action, valued at ",
        result.fit == FittedQFit::averager ? "the least Q known" : "0",
        " for want of better. Mark where episodes end as terminated, or add data.");
  }
  if (!result.converged()) result.report += concat("\n", remedy(result, options));
}

std::uint64_t fingerprint_of(const QRefit::Data& data, const FeatureRows& features, FittedQFit fit,
                             const FittedQOptions& options) {
  const SparseView rows = features.choose({}).matrix;
  const Vector numbers{options.discount, options.ridge, options.temperature.value_or(0),
                       options.damping.value_or(0)};
  Digest digest;
  digest.add(data.transitions.fingerprint()).add_all(data.rewards).add_all(data.weights);
  digest.add(data.explored != nullptr ? data.explored->fingerprint() : 0);
  digest.add_all(rows.starts).add_all(rows.indices).add_all(rows.values);
  digest.add(static_cast<Index>(fit)).add_all(numbers).add_all(options.method).add_all(options.x0);
  return digest.value();
}

// `mdp`, if there is one, gives the policy's return.
FittedQResult solve_q(const QRefit::Data& data, FeatureRows features, const TabularMDP* mdp,
                      const FittedQOptions& options, RefitClock& clock) {
  const Index n = features.columns() * data.actions;
  const FittedQFit fit = choose_fit(features, data.actions, options);
  const std::uint64_t fingerprint =
      clock.saves() ? fingerprint_of(data, features, fit, options) : 0;
  QRefit refit(data, std::move(features), fit, options, clock.poll());
  Vector start = options.x0.empty() ? Vector(n) : options.x0;
  refit.units().multiply(start);
  const auto learner =
      make_refit_learner(options.method, options.damping, whole_space(n), start, true);
  const bool contracts =
      fit == FittedQFit::averager && data.explored == nullptr && options.discount < 1;
  const Survey rewards = survey(data.rewards);
  const double largest = std::max(rewards.most, -rewards.least);
  const double unit = largest > 0 ? largest / std::clamp(largest, 1.0, 1000.0) : 1;
  const RefitRules rules{
      .patient = contracts, .exact = true, .scale = unit, .fingerprint = fingerprint};

  FittedQResult result{play_refits(refit, *learner, clock, rules)};
  refit.units().divide(result.x);
  refit.units().divide(result.last);
  result.fit = fit;
  result.dead_ends = refit.dead_ends();
  result.policy = {ActionSpace::discrete(data.actions), PolicyKind::linear, result.x,
                   fit == FittedQFit::averager};
  if (contracts && result.certificate.value < infinity) {
    result.distance_bound =
        std::sqrt(static_cast<double>(n)) * result.certificate.value / (1 - options.discount);
  }
  if (mdp != nullptr) {
    clock.attempt([&] {
      Vector distribution(mdp->states());
      result.reward = {
          Occupancy(*mdp, clock.poll()).follow(refit.greedy_policy(result.x), distribution)};
    });
  }
  return result;
}

FittedQResult solve_log(std::span<const MdpOutcome> log, Index actions, FeatureRows features,
                        const FittedQOptions& options, RefitClock& clock) {
  const OutcomeSums sums = sum_outcomes(features.rows(), actions, log);
  if (!(sum(sums.mass) > 0)) refuse("there are no transitions; give at least one");
  return solve_q({actions, sums.rewards, sums.transitions, sums.mass}, std::move(features), nullptr,
                 options, clock);
}

FittedQResult finish(FittedQResult result, const FittedQOptions& options, const RefitClock& clock) {
  if (clock.halted() == Status::interrupted) result.status = Status::interrupted;
  result.seconds = clock.seconds();
  write_report(result, options);
  return result;
}

// Each step of an episode is a state of its own.
void add_episode(const EpisodeLog& episode, FeatureRows& features, std::vector<MdpOutcome>& log) {
  const Index n = features.columns();
  In rest = episode.data;
  while (rest.size() > n) {
    const Index state = features.rows();
    features.append(rest);
    const bool terminated = rest.size() == n + 2;
    log.push_back({state, static_cast<Index>(rest[n]), terminated ? state : state + 1, 1,
                   rest[n + 1], terminated});
    rest = rest.subspan(n + 2);
  }
  if (!rest.empty()) features.append(rest);
}

FittedQResult fit_in_rounds(const RolloutSource& source, const RolloutOptions& rollouts,
                            Index rounds, const FittedQOptions& options) {
  const Index actions = source.actions.count;
  RefitClock clock(options.stop, options.observer);
  FittedQOptions present = options;
  FittedQResult result;
  result.x = result.last = Vector(source.features * actions);
  result.policy = {source.actions, PolicyKind::linear, result.x};
  result.certificate.measure = Measure::residual;
  FeatureRows features(source.features);
  std::vector<MdpOutcome> log;
  Index calls = 0;
  const bool finished = clock.attempt([&] {
    for (Index round = 0; round < rounds; ++round) {
      RolloutPlan plan{.policy = result.policy, .record = EpisodeRecord::transitions};
      plan.policy.kind = PolicyKind::softmax;
      scale(1 / options.temperature.value_or(infinity), result.x, plan.policy.weights);
      for (const EpisodeLog& one : collect_batch(source, rollouts, round, plan, clock.poll())) {
        add_episode(one, features, log);
      }
      FittedQResult next = solve_log(log, actions, features, present, clock);
      calls += next.calls;
      if (round == 0 || !clock.halted()) result = std::move(next);
      present.x0 = result.x;
      clock.check();
    }
    result.reward =
        mean_reward(collect_batch(source, rollouts, rounds, {result.policy}, clock.poll()));
  });
  if (!finished) result.status = clock.halted().value();
  result.calls = calls;
  return finish(std::move(result), options, clock);
}

}  // namespace

FittedQResult fitted_q(const TabularMDP& mdp, const Matrix& features,
                       const FittedQOptions& options) {
  check_options(options, features.columns() * mdp.actions());
  Vector weights = options.weights;
  if (weights.empty()) {
    weights.assign(mdp.rewards().size(), 1);
  } else if (options.temperature) {
    refuse("exploration is either fixed or softmax; leave out weights or temperature");
  }
  check_vector(weights, mdp.rewards().size(), "the table of weights");
  if (survey(weights).least < 0 || !(sum(weights) > 0)) {
    refuse("the weights must be at least 0, and not all 0");
  }
  RefitClock clock(options.stop, options.observer);
  const QRefit::Data data{mdp.actions(), mdp.rewards(), mdp.transitions(), weights,
                          options.temperature ? &mdp : nullptr};
  return finish(solve_q(data, {features, mdp.states()}, &mdp, options, clock), options, clock);
}

FittedQResult fitted_q(std::span<const MdpOutcome> log, Index actions, const Matrix& features,
                       const FittedQOptions& options) {
  check_options(options, features.columns() * actions);
  if (options.temperature || !options.weights.empty()) {
    refuse("a log has fixed its own exploration; leave out temperature and weights");
  }
  RefitClock clock(options.stop, options.observer);
  return finish(solve_log(log, actions, {features, features.rows()}, options, clock), options,
                clock);
}

FittedQResult fitted_q(const RolloutSource& source, const RolloutOptions& rollouts, Index rounds,
                       const FittedQOptions& options) {
  check_rollouts(source, rollouts);
  const Index actions = source.actions.count;
  if (actions == 0) refuse("fitted Q-iteration needs finitely many actions; choose a few");
  check_options(options, source.features * actions);
  if (rounds == 0) refuse("rounds is 0; it must be at least 1");
  if (!options.weights.empty()) refuse("weights need a table of states; leave them out");

  FittedQOptions own = options;
  Journal journal(own.stop, identity_of(source, rollouts));
  return journal.run([&] { return fit_in_rounds(journal.kept(source), rollouts, rounds, own); });
}

}  // namespace poise
