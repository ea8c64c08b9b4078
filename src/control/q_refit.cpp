#include "control/q_refit.hpp"

#include <cmath>

#include "control/row_slices.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// The share of a softmax policy's data that is spread evenly. Without it, the weights of states and
// actions that the policy shuns would rest on ratios of vanishing numbers, and jump about.
constexpr double even_share = 0.01;

// The rows of each state are padded, as its scores are.
SharedColumns by_next_state(const Matrix& transitions, Index actions) {
  SharedColumns shared;
  shared.values.reserve(2 * transitions.values().size());
  // For each state, one past its latest place among the columns.
  std::vector<Index> places(transitions.columns());
  for (Index first = 0; first < transitions.rows(); first += actions) {
    for (Index a = 0; a < actions; a += 4) {
      const Index start = shared.columns.size();
      const Index count = std::min<Index>(4, actions - a);
      for (Index k = 0; k < count; ++k) {
        for (const Index next : transitions.positions(first + a + k)) {
          if (places[next] > start) continue;
          shared.columns.push_back(static_cast<std::uint32_t>(next));
          places[next] = shared.columns.size();
        }
      }
      shared.ends.push_back(shared.columns.size());
      shared.values.resize(4 * shared.columns.size());
      for (Index k = 0; k < count; ++k) {
        const double* chance = transitions.line(first + a + k).data();
        for (const Index next : transitions.positions(first + a + k)) {
          shared.values[4 * (places[next] - 1) + k] = *chance++;
        }
      }
    }
  }
  return shared;
}

RowSlices sliced_features(const FeatureRows& features, bool transposed) {
  return slices_of(transposed ? features.columns() : features.rows(), [&](auto put) {
    for (Index s = 0; s < features.rows(); ++s) {
      features.for_each_entry(
          s, [&](Index j, double value) { transposed ? put(j, s, value) : put(s, j, value); });
    }
  });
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
      transitions_(by_next_state(data.transitions, data.actions)),
      rewards_(features_.rows() * width_),
      values_(features_.rows()),
      by_pair_(data.rewards.size()),
      weighted_(features_.rows() * width_),
      sums_(features_.columns() * width_) {
  restride(data.rewards, data.actions, rewards_, width_, data.actions);
  if (fit == FittedQFit::averager) {
    features_.normalize();
  } else {
    units_ = {feature_sizes(features_, options.ridge), data.actions};
    ranges_ = feature_ranges(features_);
  }
  if (width_ == 4 && 4 * features_.values().size() < features_.rows() * features_.columns()) {
    sparse_ = {sliced_features(features_, false), sliced_features(features_, true),
               PackedVector(4 * padded(features_.columns())), Vector(padded(features_.rows()))};
  }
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
  PackedVector pairs(n * (n + 1) / 2 * width_);
  const ChosenRows all = scores_.all_rows();
  const Index chunk = 1 + (1U << 24U) / pairs.size();
  for (Index start = 0; start < all.rows.size(); start += chunk) {
    if (start > 0) poll_();
    const auto rows = all.rows.subspan(start, std::min(chunk, all.rows.size() - start));
    kernels<RowKernels>().spread_pairs(features_.choose(rows), &weights_[start * width_], width_,
                                       pairs.data());
  }
  const bool first = factors_.empty();
  factors_.resize(data_.actions);
  masses_.resize(sums_.size());
  for (Index a = 0; a < data_.actions; ++a) {
    CholeskyFactor& factor = factors_[a];
    factor.reset(n);
    for (Index j = 0; j < n; ++j) {
      for (Index l = 0; l <= j; ++l) factor(l, j) = pairs[(j * (j + 1) / 2 + l) * width_ + a];
      masses_[j * width_ + a] = factor(j, j);
      factor(j, j) += options_.ridge;
    }
    // A ridge would hide a lost feature from the factor.
    if ((factor.factor(poll_, least_pivot(PolicyKind::linear)) && options_.ridge == 0) || !first)
      continue;
    Vector own(features_.rows());
    restride(In(weights_).subspan(a), width_, own, 1, 1);
    check_offsets(features_, own, options_.ridge, PolicyKind::linear, poll_);
  }
}

void QRefit::sum_targets(In x) {
  const auto& kernel = kernels<RowKernels>();
  const auto back_up = [&](In values) {
    kernel.back_up(transitions_, values.data(), options_.discount, rewards_.data(), weights_.data(),
                   weighted_.data());
  };
  if (!sparse_) {
    scores_.top_scores(x, values_);
    back_up(values_);
    fill(sums_, 0);
    kernel.spread(scores_.all_rows(), nullptr, weighted_.data(), width_, sums_.data());
    return;
  }
  auto& [by_state, by_feature, table, tops] = *sparse_;
  restride(x, data_.actions, Out(table).first(sums_.size()), width_, data_.actions);
  kernel.top_of_fours(by_state, table.data(), data_.actions, tops.data());
  back_up(tops);
  kernel.combine_fours(by_feature, weighted_.data(), table.data());
  copy(In(table).first(sums_.size()), sums_);
}

void QRefit::apply(In x, Out image) {
  const Index actions = data_.actions;
  if (!units_.plain()) {
    x_.assign(x.begin(), x.end());
    units_.divide(x_);
    x = x_;
  }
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
  sum_targets(x);
  if (fit_ == FittedQFit::averager) {
    average(image);
  } else {
    regress(image);
    shun_untried(image);
    units_.multiply(image);
  }
}

// A weight with no data goes just below the least of the others. A value of 0 would lure the policy
// to untried actions wherever rewards are negative, and the least is still a contraction.
void QRefit::average(Out image) const {
  const Index actions = data_.actions;
  constexpr double negligible = 1e-280;
  if (width_ == actions && survey(masses_).least > negligible) {
    std::ranges::transform(sums_, masses_, image.begin(), std::divides());
    return;
  }
  double least = infinity;
  for (Index j = 0; j < features_.columns(); ++j) {
    for (Index a = 0; a < actions; ++a) {
      const double mass = masses_[j * width_ + a];
      const double mean = mass > negligible ? sums_[j * width_ + a] / mass : infinity;
      image[j * actions + a] = mean;
      least = std::min(least, mean);
    }
  }
  std::replace(image.begin(), image.end(), infinity, least - margin_);
}

void QRefit::regress(Out image) {
  Vector column(features_.columns());
  for (Index a = 0; a < data_.actions; ++a) {
    for (Index j = 0; j < column.size(); ++j) column[j] = sums_[j * width_ + a];
    factors_[a].solve(column);
    for (Index j = 0; j < column.size(); ++j) image[j * data_.actions + a] = column[j];
  }
}

// Least squares leaves 0 where an action has no data for a feature, which would beat the tried
// actions wherever rewards are negative. If the feature has one sign, its weight goes below every
// target.
void QRefit::shun_untried(Out image) const {
  std::optional<double> floor;
  for (Index j = 0; j < ranges_.size(); ++j) {
    const In masses = In(masses_).subspan(j * width_, data_.actions);
    const Survey tried = survey(masses);
    if (tried.least > 0 || tried.most == 0 || (ranges_[j].lower < 0 && ranges_[j].upper > 0))
      continue;
    if (!floor) {
      floor = 0;
      for (Index k = 0; k < weights_.size(); ++k) {
        if (weights_[k] > 0) floor = std::min(*floor, weighted_[k] / weights_[k]);
      }
    }
    for (Index a = 0; a < masses.size(); ++a) {
      if (masses[a] > 0) continue;
      image[j * masses.size() + a] = (*floor - margin_) / (ranges_[j].lower + ranges_[j].upper);
    }
  }
}

Index QRefit::dead_ends() const {
  if (masses_.empty() || occupancy_) return 0;
  Vector known(features_.columns());
  for (Index j = 0; j < known.size(); ++j)
    known[j] = sum(In(masses_).subspan(j * width_, data_.actions));
  if (survey(known).least > 0) return 0;
  std::vector<bool> reached(features_.rows());
  for (Index pair = 0; pair < data_.weights.size(); ++pair) {
    if (data_.weights[pair] == 0) continue;
    for (const auto next : data_.transitions.positions(pair))
      reached[static_cast<Index>(next)] = true;
  }
  Index count = 0;
  for (Index s = 0; s < reached.size(); ++s) {
    double most = -1;  // stays so if the state has no features
    features_.for_each_entry(s,
                             [&](Index j, double /*value*/) { most = std::max(most, known[j]); });
    if (reached[s] && most == 0) ++count;
  }
  return count;
}

Vector QRefit::greedy_policy(In x) {
  Vector policy(by_pair_.size());
  scores_.probabilities(x, PolicyKind::linear, 1, policy);
  return policy;
}

}  // namespace poise
