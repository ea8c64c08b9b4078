#include "control/squared_error.hpp"

#include <cmath>

#include "control/dense.hpp"
#include "core/vectors.hpp"

namespace poise {

SquaredError::SquaredError(Index features, Index outputs, RidgeTerms ridge, Poll poll)
    : Objective(features, ridge),
      features_(features),
      outputs_(outputs),
      poll_(std::move(poll)),
      moments_(moment_count(features, outputs)),
      targets_(features * outputs),
      gradient_(features * outputs) {}

void SquaredError::add_example(In row, Index features, double weight, Out moments) {
  for (Index j = 0; j < features; ++j) {
    if (row[j] == 0) continue;
    const Out line = moments.subspan(j * row.size(), row.size());
    add_scaled(line, weight * row[j], row, line);
    moments[features * row.size() + j] += weight * row[j];
  }
  moments.back() += weight * dot(row.subspan(features), row.subspan(features));
}

void SquaredError::weigh(In moments) { copy(moments, moments_); }

void SquaredError::restore(In summary) {
  weigh(summary);
  if (follows_examples()) standardise(poll_);
}

void SquaredError::read_targets(Out out) const {
  const Index width = features_ + outputs_;
  restride(In(moments_).first(features_ * width).subspan(features_), width, out, outputs_,
           outputs_);
}

void SquaredError::gradient(In y, Out g) {
  read_targets(g);
  scale(-1, g, g);
  multiply({into(g, outputs_),
            {moments_.data(), features_, features_, features_ + outputs_},
            rows_of(y, outputs_),
            g.data()});
  ridge().add_gradient(y, g);
}

double SquaredError::value(In y) {
  gradient(y, gradient_);
  read_targets(targets_);
  return (moments_.back() + dot(y, gradient_) - dot(y, targets_)) / 2;
}

double SquaredError::minimize(Out y) {
  if (!all_finite(moments_)) {
    fill(y, NAN);
    return infinity;
  }
  gradient(y, gradient_);
  factor_.assign(curvature(), features_);
  factor_.factor(poll_);
  read_targets(targets_);
  solve_columns(factor_, targets_, outputs_);
  // The gain is taken from the gradient, since a difference of values would lose half its digits.
  add_scaled(y, -1, targets_, y);
  const double gain = dot(gradient_, y) / 2;
  copy(targets_, y);
  return std::max(gain, 0.0);
}

void SquaredError::descend(Out y, Vector gradient) {
  ridge().add_gradient(y, gradient);
  solve_columns(factor_, gradient, outputs_);
  for (Index k = 0; k < y.size(); ++k) y[k] = factor_.kept(k / outputs_) ? y[k] - gradient[k] : 0;
}

double SquaredError::score_size() const {
  return moments_.back() > 0 ? std::sqrt(moments_.back() / static_cast<double>(outputs_)) : 1;
}

Vector SquaredError::means() const {
  const In own = In(moments_).last(features_ + 1).first(features_);
  return {own.begin(), own.end()};
}

Vector SquaredError::products() const {
  Vector matrix(features_ * features_);
  restride(In(moments_).first(features_ * (features_ + outputs_)), features_ + outputs_, matrix,
           features_, features_);
  return matrix;
}

}  // namespace poise
