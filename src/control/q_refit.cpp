#include "control/q_refit.hpp"

#include <cmath>

#include "control/outcomes.hpp"
#include "core/vectors.hpp"

namespace poise {

QRefit::QRefit(const Data& data, FeatureRows features, FittedQFit fit,
               const FittedQOptions& options, Poll poll)
    : MapRefit(features.columns() * data.actions),
      data_(data),
      features_(std::move(features)),
      fit_(fit),
      options_(options),
      poll_(std::move(poll)),
      width_(padded(data.actions)),
      scores_(features_, data.actions),
      margin_(1e-6 * std::max(survey(data.rewards).most, -survey(data.rewards).least)),
      values_(features_.rows()),
      targets_(data.rewards.size()),
      weighted_(features_.rows() * width_),
      sums_(features_.columns() * width_) {
  if (fit == FittedQFit::averager) features_.normalize();
  if (data.explored != nullptr) occupancy_.emplace(*data.explored, poll_);
}

void QRefit::weigh(In weights) {
  weights_.resize(weighted_.size());
  restride(weights, data_.actions, weights_, width_, data_.actions);
  scale(1 / sum(weights), weights_, weights_);
  if (fit_ == FittedQFit::least_squares) {
    factor_normal_equations();
    return;
  }
  masses_.assign(sums_.size(), 0);
  kernels<RowKernels>().spread(scores_.all_rows(), weights_.data(), width_, masses_.data());
}

void QRefit::factor_normal_equations() {
  const Index n = features_.columns();
  Vector pairs(n * (n + 1) / 2 * width_);
  const ChosenRows all = scores_.all_rows();
  const Index chunk = 1 + (1U << 24U) / pairs.size();
  for (Index start = 0; start < all.rows.size(); start += chunk) {
    if (start > 0) poll_();
    const auto rows = all.rows.subspan(start, std::min(chunk, all.rows.size() - start));
    kernels<RowKernels>().spread_pairs({all.matrix, rows}, &weights_[start * width_], width_,
                                       pairs.data());
  }
  factors_.resize(data_.actions);
  for (Index a = 0; a < data_.actions; ++a) {
    CholeskyFactor& factor = factors_[a];
    factor.reset(n);
    for (Index j = 0; j < n; ++j) {
      for (Index l = 0; l <= j; ++l) factor(l, j) = pairs[(j * (j + 1) / 2 + l) * width_ + a];
      factor(j, j) += options_.ridge;
    }
    factor.factor(poll_, 1e-11);
  }
}

void QRefit::apply(In x, Out image) {
  const Index actions = data_.actions;
  if (occupancy_) {
    scores_.probabilities(x, PolicyKind::softmax, options_.temperature.value(), targets_);
    occupancy_->follow(targets_, values_);
    for (Index pair = 0; pair < targets_.size(); ++pair) targets_[pair] *= values_[pair / actions];
    weigh(targets_);
  } else if (weights_.empty()) {
    weigh(data_.weights);
  }
  scores_.top_scores(x, values_);
  back_up(data_.transitions, data_.rewards, options_.discount, values_, targets_);
  for (Index s = 0; s < values_.size(); ++s) {
    for (Index a = 0; a < actions; ++a) {
      weighted_[s * width_ + a] = weights_[s * width_ + a] * targets_[s * actions + a];
    }
  }
  fill(sums_, 0);
  kernels<RowKernels>().spread(scores_.all_rows(), weighted_.data(), width_, sums_.data());
  if (fit_ == FittedQFit::averager) {
    average(image);
  } else {
    regress(image);
  }
}

// A weight with no data goes just below the least of the others. A value of 0 would lure the policy
// to untried actions wherever rewards are negative, and the least is still a contraction.
void QRefit::average(Out image) const {
  const Index actions = data_.actions;
  constexpr double negligible = 1e-280;
  double least = infinity;
  bool gaps = false;
  for (Index j = 0; j < features_.columns(); ++j) {
    for (Index a = 0; a < actions; ++a) {
      const double mass = masses_[j * width_ + a];
      const double mean = mass > negligible ? sums_[j * width_ + a] / mass : infinity;
      image[j * actions + a] = mean;
      least = std::min(least, mean);
      gaps = gaps || mass <= negligible;
    }
  }
  if (gaps) std::replace(image.begin(), image.end(), infinity, least - margin_);
}

void QRefit::regress(Out image) {
  Vector column(features_.columns());
  for (Index a = 0; a < data_.actions; ++a) {
    for (Index j = 0; j < column.size(); ++j) column[j] = sums_[j * width_ + a];
    factors_[a].solve(column);
    for (Index j = 0; j < column.size(); ++j) image[j * data_.actions + a] = column[j];
  }
}

Vector QRefit::greedy_policy(In x) {
  Vector policy(targets_.size());
  scores_.probabilities(x, PolicyKind::linear, 1, policy);
  return policy;
}

}  // namespace poise
