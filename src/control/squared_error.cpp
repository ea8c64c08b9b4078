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
      column_(features),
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

void SquaredError::gradient(In y, Out g) {
  const Index width = features_ + outputs_;
  restride(In(moments_).first(features_ * width).subspan(features_), width, g, outputs_, outputs_);
  scale(-1, g, g);
  multiply({into(g, outputs_),
            {moments_.data(), features_, features_, width},
            rows_of(y, outputs_),
            g.data()});
  ridge().add_gradient(y, g);
}

double SquaredError::value(In y) {
  gradient(y, gradient_);
  double total = moments_.back() + dot(y, gradient_);
  for (Index j = 0; j < features_; ++j) {
    total -= dot(line(j).subspan(features_), y.subspan(j * outputs_, outputs_));
  }
  return total / 2;
}

double SquaredError::minimize(Out y) {
  if (!all_finite(moments_)) {
    fill(y, NAN);
    return infinity;
  }
  gradient(y, gradient_);
  factor_.assign(curvature(), features_);
  factor_.factor(poll_);
  // The gain is taken from the gradient, since a difference of values would lose half its digits.
  double gain = 0;
  for (Index a = 0; a < outputs_; ++a) {
    for (Index j = 0; j < features_; ++j) column_[j] = line(j)[features_ + a];
    factor_.solve(column_);
    for (Index j = 0; j < features_; ++j) {
      double& weight = y[j * outputs_ + a];
      gain += gradient_[j * outputs_ + a] * (weight - column_[j]) / 2;
      weight = column_[j];
    }
  }
  return std::max(gain, 0.0);
}

void SquaredError::descend(Out y, Vector gradient) {
  ridge().add_gradient(y, gradient);
  for (Index a = 0; a < outputs_; ++a) {
    for (Index j = 0; j < features_; ++j) column_[j] = gradient[j * outputs_ + a];
    factor_.solve(column_);
    for (Index j = 0; j < features_; ++j) {
      double& weight = y[j * outputs_ + a];
      weight = factor_.kept(j) ? weight - column_[j] : 0;
    }
  }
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
  for (Index j = 0; j < features_; ++j) {
    copy(line(j).first(features_), Out(matrix).subspan(j * features_));
  }
  return matrix;
}

}  // namespace poise
