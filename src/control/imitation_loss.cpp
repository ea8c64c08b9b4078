#include "control/imitation_loss.hpp"

#include <cmath>

#include "control/samples.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/box.hpp"

namespace poise {
namespace {

Interval gap_interval(double gap, const SamplingError& error) {
  // Episodes that are all alike do not show how much another could differ.
  if (!(error.gap > least_spread * gap)) return {0, infinity};
  const double t = student_quantile(error.freedom);
  const double lower = error.held_out - t * error.held_out_error;
  const double upper = gap + t * error.gap;
  return {lower > 0 ? std::min(lower, gap) : 0, upper < infinity ? upper : infinity};
}

}  // namespace

Vector ImitationLoss::weights_of(In y) const {
  Vector weights(y.begin(), y.end());
  units_.divide(weights);
  return weights;
}

void ImitationLoss::gradient(In y, Out g) {
  objective().gradient(weights_of(y), g);
  units_.divide(g);
}

Vector ImitationLoss::curvature() const {
  Vector matrix = objective().curvature();
  const Index n = side_of(matrix);
  for (Index k = 0; !units_.plain() && k < matrix.size(); ++k) {
    matrix[k] /= units_.factor(k / n) * units_.factor(k % n);
  }
  return matrix;
}

void ImitationLoss::query(In x, Index round) {
  x_.assign(x.begin(), x.end());
  Measurement found{.round = {.weights = weights_of(x)}, .error = {}, .charged = round > 0};
  ImitationRound& played = found.round;
  played.expert_share = round > 0 ? std::pow(mixing_, round) : 0;
  played.reward = world_.visit(played.weights, played.expert_share, rounds_ + 1);
  fitted_ = played.weights;
  played.gap.value = objective().minimize(fitted_);
  if (played.reward.value == -infinity) played.gap.value = infinity;
  restored_ = false;
  found.error = world_.sampling_error(played.weights, fitted_, units_);
  units_.multiply(fitted_);
  played.residual = all_finite(fitted_) ? std::sqrt(squared_distance(x, fitted_)) : infinity;
  played.expert_queries = expert_queries();
  if (found.error) played.gap.interval = gap_interval(played.gap.value, *found.error);
  suggestion_ = round > 0 ? rehearse(played.residual) : Vector();
  rounds_ += found.charged ? 1 : 0;
  measured_.push_back(std::move(found));
  measured_.back().certificate = grade(x).value;
}

Vector ImitationLoss::rehearse(double residual) {
  if (clock_ == nullptr || !world_.rehearses()) return {};
  const double tolerance = std::max(clock_->progress.tolerance, 1e-14 * norm(x_));
  const auto as_good = [&](const Measurement& one) {
    return one.charged && one.round.residual < 2 * residual;
  };
  if (!(residual > tolerance && residual < infinity) || std::ranges::any_of(measured_, as_good))
    return {};

  Settle settle(whole_space(x_.size()), x_, true);
  settle.tell_refit(fitted_);
  double milestone = residual;
  for (int idle = 0; idle < 5;) {
    const double before = settle.residual();
    Vector weights = weights_of(settle.ask());
    world_.rehearse(weights);
    units_.multiply(weights);
    settle.tell_refit(weights);
    // The next point should gain as much again, and the next round is what measures it.
    const double now = settle.residual();
    if (now * (now / before) <= tolerance / 3) return {settle.ask().begin(), settle.ask().end()};
    idle = now < milestone / 2 ? 0 : idle + 1;
    if (idle == 0) milestone = now;
  }
  if (!(settle.residual() < residual / 4)) return {};
  return {settle.best().begin(), settle.best().end()};
}

bool ImitationLoss::best_response(Out y) {
  if (restored_) {
    units_.divide(y);
    objective().minimize(y);
    units_.multiply(y);
  } else {
    copy(fitted_, y);
  }
  return true;
}

void ImitationLoss::restore(In summary) {
  objective().restore(summary);
  restored_ = true;
}

Certificate ImitationLoss::grade(In x) const {
  const Measurement& last = measured_.back();
  Certificate found = Refit::grade(x);
  if (last.error) {
    const double value = found.value + 2 * last.error->refit;
    found = {.measure = Measure::estimate, .value = value < infinity ? value : infinity};
  }
  // With the expert's help, the states were not the policy's own. If they exploded, they were cut
  // short.
  if (last.round.expert_share > 0 || last.round.reward.value == -infinity) found.value = infinity;
  return found;
}

void ImitationLoss::visit(Fields& fields) {
  Vector table;
  for (const auto& [round, error, charged, certificate] : measured_) {
    table.insert(table.end(), {charged ? 1.0 : 0.0, certificate, round.expert_share, round.residual,
                               round.gap.value, round.reward.value});
    table.insert(table.end(), round.weights.begin(), round.weights.end());
  }
  fields.growing("measured", table);
  fields("rounds", rounds_);
  if (!fields.loading()) return;
  // The checkpoint has made a query by now, to tell whether it is of this problem.
  const Index n = x_.size();
  fields.require(table.size() % (6 + n) == 0);
  measured_.clear();
  for (In row = table; !row.empty(); row = row.subspan(6 + n)) {
    const In weights = row.subspan(6, n);
    measured_.push_back({{{weights.begin(), weights.end()}, row[2], row[3], {row[4]}, {row[5]}},
                         {},
                         row[0] != 0,
                         row[1]});
  }
}

Estimate ImitationLoss::dynamic_regret() const {
  Estimate regret;
  std::optional<SamplingError> total;
  for (const Measurement& one : measured_) {
    if (!one.charged) continue;
    regret.value += one.round.gap.value;
    if (!one.error) continue;
    const SamplingError before = total.value_or(SamplingError{0, 0, 0, 0});
    // One round may hold most of the error, so the sum claims only one round's freedom.
    total = {.gap = std::hypot(before.gap, one.error->gap),
             .held_out = before.held_out + one.error->held_out,
             .held_out_error = std::hypot(before.held_out_error, one.error->held_out_error),
             .freedom = one.error->freedom};
  }
  if (total) regret.interval = gap_interval(regret.value, *total);
  return regret;
}

void ImitationLoss::report_to(ImitationResult& result) const {
  units_.divide(result.x);
  units_.divide(result.last);
  result.dynamic_regret = dynamic_regret();
  result.expert_queries = expert_queries();
  for (const Measurement& one : measured_) {
    if (one.charged) result.rounds.push_back(one.round);
    if (one.round.expert_share > 0 || one.round.weights != result.x) continue;
    if (!result.gap || one.certificate == result.certificate.value) {
      result.gap = one.round.gap;
      result.reward = one.round.reward;
    }
  }
}

}  // namespace poise
