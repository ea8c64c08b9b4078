#include "analysis/totals.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {

void Cloud::add(In point) {
  const double share = 1 / ++count_;
  scatter_ += (1 - share) * squared_distance(point, mean_);
  scale(1 - share, mean_, mean_);
  add_scaled(mean_, share, point, mean_);
}

Interval Cloud::squared_distances(In near, double radius) const {
  const double root = std::sqrt(scatter_ + count_ * squared_distance(mean_, near));
  const double doubt = std::sqrt(count_) * (radius + count_ * epsilon * norm(mean_));
  return {std::pow(std::max(root - doubt, 0.0), 2), std::pow(root + doubt, 2)};
}

void Cloud::visit(Fields& fields) {
  fields("mean", mean_);
  fields("scatter", scatter_);
  fields("count", count_);
}

void visit_measured(Fields fields, Measured& measured) {
  fields("value", measured.value);
  fields("error", measured.error);
  fields("rounding", measured.rounding);
  fields("proved", measured.proved);
}

void Account::add(In x, In gradient, const Measured& gap, double weight) {
  ledger.record(x, gradient, weight);
  if (weight == 0) return;
  dynamic.value += weight * gap.value;
  dynamic.error += weight * gap.error;
  if (dynamic.value < infinity) dynamic.rounding += weight * gap.rounding + epsilon * dynamic.value;
  dynamic.proved = dynamic.proved && gap.proved;
}

void Account::visit(Fields& fields) {
  fields.part("ledger", ledger);
  visit_measured(fields.within("dynamic"), dynamic);
}

Totals::Totals(const SetPtr& set)
    : plain(set),
      decisions(set->dim()),
      responses(set->dim()),
      first_x(set->dim()),
      last_x(set->dim()),
      last_response(set->dim()) {}

void Totals::add(const Round& round) {
  const double slope = norm(round.gradient);
  if (rounds++ == 0) {
    copy(round.x, first_x);
    first_gradient = slope;
    first_miss = std::sqrt(squared_distance(round.x, round.response));
  } else {
    decision_path += std::sqrt(squared_distance(round.x, last_x));
    response_path += std::sqrt(squared_distance(round.response, last_response));
    drift_known = drift_known && round.drift;
    drift += round.drift.value_or(0);
    root_drift += std::sqrt(round.drift.value_or(0));
  }
  copy(round.x, last_x);
  copy(round.response, last_response);
  plain.add(round.x, round.gradient, round.gap, 1);
  decisions.add(round.x);
  responses.add(round.response);

  largest_gradient = std::max(largest_gradient, slope);
  const bool exact = round.shown.data() == round.gradient.data();
  largest_shown = std::max(largest_shown, exact ? slope : norm(round.shown));
  total_bias += round.bias;
  largest_bias = std::max(largest_bias, round.bias);
  response_error = std::max(response_error, round.response_error);
  blur += 8 * epsilon * slope * norm(round.x);
}

void Totals::visit(Fields& fields) {
  fields("rounds", rounds);
  fields.part("plain", plain);
  fields.part("decisions", decisions);
  fields.part("responses", responses);
  fields("first_x", first_x);
  fields("first_gradient", first_gradient);
  fields("first_miss", first_miss);
  fields("last_x", last_x);
  fields("last_response", last_response);
  fields("largest_gradient", largest_gradient);
  fields("largest_shown", largest_shown);
  fields("total_bias", total_bias);
  fields("largest_bias", largest_bias);
  fields("response_error", response_error);
  fields("blur", blur);
  fields("decision_path", decision_path);
  fields("response_path", response_path);
  fields("drift_known", drift_known);
  fields("drift", drift);
  fields("root_drift", root_drift);
}

}  // namespace poise
