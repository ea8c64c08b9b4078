#include "control/q_refit.hpp"

#include <cmath>

#include "core/vectors.hpp"

namespace poise {
namespace {

// The share of a softmax policy's data that is spread evenly. Without it, the weights of states and
// actions that the policy shuns would rest on ratios of vanishing numbers, and jump about.
constexpr double even_share = 0.01;

// The rows of each state are padded, as its scores are.
RowSlices slices_of(const Matrix& transitions, Index actions) {
  RowSlices slices;
  slices.columns.reserve(2 * transitions.values().size());
  slices.values.reserve(slices.columns.capacity());
  for (Index first = 0; first < transitions.rows(); first += actions) {
    for (Index a = 0; a < actions; a += 4) {
      const Index start = slices.values.size();
      const Index count = std::min<Index>(4, actions - a);
      Index end = start;
      for (Index k = 0; k < count; ++k) {
        end = std::max(end, start + 4 * transitions.line(first + a + k).size());
      }
      slices.columns.resize(end);
      slices.values.resize(end);
      slices.ends.push_back(end);
      for (Index k = 0; k < count; ++k) {
        const In line = transitions.line(first + a + k);
        const auto positions = transitions.positions(first + a + k);
        for (Index p = 0; p < line.size(); ++p) {
          slices.columns[start + 4 * p + k] = static_cast<std::uint32_t>(positions[p]);
          slices.values[start + 4 * p + k] = line[p];
        }
      }
    }
  }
  return slices;
}

}  // namespace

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
      transitions_(slices_of(data.transitions, data.actions)),
      rewards_(features_.rows() * width_),
      values_(features_.rows()),
      by_pair_(data.rewards.size()),
      weighted_(features_.rows() * width_),
      sums_(features_.columns() * width_) {
  restride(data.rewards, data.actions, rewards_, width_, data.actions);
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
  kernels<RowKernels>().spread(scores_.all_rows(), nullptr, weights_.data(), width_,
                               masses_.data());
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
    scores_.probabilities(x, PolicyKind::softmax, options_.temperature.value(), by_pair_);
    occupancy_->follow(by_pair_, values_);
    const double floor = even_share / static_cast<double>(by_pair_.size());
    for (Index s = 0; s < values_.size(); ++s) {
      for (double& weight : Out(by_pair_).subspan(s * actions, actions)) {
        weight = (1 - even_share) * values_[s] * weight + floor;
      }
    }
    weigh(by_pair_);
  } else if (weights_.empty()) {
    weigh(data_.weights);
  }
  scores_.top_scores(x, values_);
  kernels<RowKernels>().back_up(transitions_, values_.data(), options_.discount, rewards_.data(),
                                weights_.data(), weighted_.data());
  fill(sums_, 0);
  kernels<RowKernels>().spread(scores_.all_rows(), nullptr, weighted_.data(), width_, sums_.data());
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
  Vector policy(by_pair_.size());
  scores_.probabilities(x, PolicyKind::linear, 1, policy);
  return policy;
}

}  // namespace poise
