#include "control/softmax_error.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {
double knob(const char* n, double d) { const char* v = getenv(n); return v ? atof(v) : d; }

constexpr Index most_iterations = 500;
const double chord_gain = knob("CHO", 0.03);

constexpr Index pairs(Index n) { return n * (n + 1) / 2; }

// The rows taken at a time: their second derivatives stay in the cache.
Index chunk_rows(Index actions) { return std::clamp<Index>(4096 / padded(pairs(actions)), 4, 128); }

}  // namespace

SoftmaxError::SoftmaxError(Index features, Index actions, Kind kind, double ridge, Index groups,
                           Poll poll)
    : actions_(actions),
      width_(padded(actions)),
      kind_(kind),
      given_ridge_(ridge),
      ridge_(ridge),
      poll_(std::move(poll)),
      features_(features),
      summary_(groups),
      table_(features * width_),
      table_gradient_(table_),
      scores_(chunk_rows(actions) * width_),
      second_derivatives_(chunk_rows(actions) * padded(pairs(actions))),
      gradient_(features * actions),
      step_(gradient_),
      trial_(gradient_),
      trial_gradient_(gradient_) {}

void SoftmaxError::note_targets(In targets) {
  targets_.insert(targets_.end(), targets.begin(), targets.end());
  if (kind_ != Kind::disadvantage) return;
  largest_loss_ = std::max(largest_loss_, -survey(targets).least);
  if (largest_loss_ > 0) ridge_ = given_ridge_ * largest_loss_ / 100;
}

void SoftmaxError::assign(FeatureRows features, In targets) {
  features_ = std::move(features);
  note_targets(targets);
  for (Index i = 1; i <= features_.rows(); ++i) group_starts_.push_back(i);
}

void SoftmaxError::set_group(Index group, In rows) {
  group_starts_.resize(group + 1, group_starts_.back());
  features_.truncate(group_starts_.back());
  targets_.resize(group_starts_.back() * actions_);
  const Index columns = features_.columns();
  for (; !rows.empty(); rows = rows.subspan(columns + actions_)) {
    features_.append(rows);
    note_targets(rows.subspan(columns, actions_));
  }
  group_starts_.push_back(features_.rows());
}

void SoftmaxError::weigh(Index first, In weights) {
  rows_.clear();
  weights_.clear();
  for (Index k = 0; k < weights.size(); ++k) {
    if (weights[k] == 0) continue;
    for (Index i = group_starts_[first + k]; i < group_starts_[first + k + 1]; ++i) {
      rows_.push_back(i);
      weights_.push_back(weights[k]);
    }
  }
}

void SoftmaxError::restore(In summary) {
  copy(summary, summary_);
  weigh(0, summary_);
}

double SoftmaxError::differentiate(Range chunk, bool second_order) {
  const Index k = actions_;
  const auto targets_of = [&](Index i) { return &targets_[rows_[chunk.start + i] * k]; };
  const double* const weights = &weights_[chunk.start];
  const bool entropy = kind_ == Kind::cross_entropy;
  double loss = 0;
  for (Index i = 0; i < chunk.size; ++i) {
    double* const z = &scores_[i * width_];
    const double* const t = targets_of(i);
    double top = z[0];
    for (Index a = 1; a < k; ++a) top = std::max(top, z[a]);
    double earned = 0;
    for (Index a = 0; a < k; ++a) {
      z[a] -= top;
      earned += t[a] * z[a];
    }
    if (entropy) loss -= weights[i] * earned;
  }
  kernels<RowKernels>().exponentials(Out(scores_).first(chunk.size * width_));

  for (Index i = 0; i < chunk.size; ++i) {
    double* const p = &scores_[i * width_];
    const double* const t = targets_of(i);
    const double weight = weights[i];
    double total = 0;
    for (Index a = 0; a < k; ++a) total += p[a];
    const double inverse = 1 / total;
    for (Index a = 0; a < k; ++a) p[a] *= inverse;
    double* h = &second_derivatives_[i * padded(pairs(k))];
    if (entropy) {
      loss += weight * std::log(total);
      for (Index a = 0; second_order && a < k; ++a) {
        for (Index b = 0; b < a; ++b) *h++ = -weight * p[a] * p[b];
        *h++ = weight * p[a] * (1 - p[a]);
      }
      for (Index a = 0; a < k; ++a) p[a] = weight * (p[a] - t[a]);
      continue;
    }
    double mean = 0;
    for (Index a = 0; a < k; ++a) mean += p[a] * t[a];
    loss -= weight * mean;
    for (Index a = 0; second_order && a < k; ++a) {
      for (Index b = 0; b < a; ++b) *h++ = weight * p[a] * p[b] * (t[a] + t[b] - 2 * mean);
      *h++ = weight * p[a] * (mean - t[a]) * (1 - 2 * p[a]);
    }
    for (Index a = 0; a < k; ++a) p[a] *= weight * (mean - t[a]);
  }
  return loss;
}

double SoftmaxError::evaluate(In y, Out g, bool second_order) {
  const RowKernels& kernel = kernels<RowKernels>();
  const Index block = padded(pairs(actions_));
  restride(y, actions_, table_, width_, actions_);
  fill(table_gradient_, 0);
  if (second_order) blocks_.assign(pairs(features_.columns()) * block, 0);
  double loss = ridge_ * dot(y, y) / 2;
  for (Index start = 0; start < rows_.size(); start += chunk_rows(actions_)) {
    if (poll_ && (y.size() > 256 || start > 4096)) poll_();
    const Range chunk{start, std::min(chunk_rows(actions_), rows_.size() - start)};
    const ChosenRows phi = features_.choose(chunk.of(std::span<const Index>(rows_)));
    kernel.combine(phi, table_.data(), width_, scores_.data());
    loss += differentiate(chunk, second_order);
    kernel.spread(phi, scores_.data(), width_, table_gradient_.data());
    if (second_order) kernel.spread_pairs(phi, second_derivatives_.data(), block, blocks_.data());
  }
  restride(table_gradient_, width_, g, actions_, actions_);
  add_scaled(g, ridge_, y, g);
  return loss;
}

// Where the Hessian is not positive definite, it is shifted until it is.
void SoftmaxError::factor_hessian() {
  const Index k = actions_;
  const Index block = padded(pairs(k));
  const Survey entries = survey(blocks_);
  const double least_shift = std::max(ridge_, 1e-12 * std::max(entries.most, -entries.least));
  shift_ = shift_ > 8 * least_shift ? shift_ / 8 : 0;
  for (;; shift_ = std::max(4 * shift_, least_shift)) {
    factor_.reset(gradient_.size());
    for (Index j = 0; j < features_.columns(); ++j) {
      for (Index l = 0; l <= j; ++l) {
        const double* h = &blocks_[(pairs(j) + l) * block];
        for (Index a = 0; a < k; ++a) {
          for (Index b = 0; b <= a; ++b, ++h) {
            factor_(l * k + b, j * k + a) = *h;
            if (l < j) factor_(l * k + a, j * k + b) = *h;
          }
        }
      }
    }
    for (Index i = 0; i < gradient_.size(); ++i) factor_(i, i) += ridge_ + shift_;
    if (factor_.factor(poll_) || !entries.finite || !(shift_ < infinity)) return;
  }
}

double SoftmaxError::minimize(Out y) {
  // `fresh`: the blocks were summed at y.
  bool fresh = factor_.size() == 0;
  const double first = evaluate(y, gradient_, fresh);
  double loss = first;
  double last_length = infinity;
  for (Index iteration = 0; iteration < most_iterations; ++iteration) {
    if (fresh) factor_hessian();
    copy(gradient_, step_);
    factor_.solve(step_);
    const double length = norm(step_);
    const double size = norm(y) + 1e-3;
    const double slope = dot(gradient_, step_);
    const bool unresolved = !(slope > 1e-13 * std::abs(loss));
    const bool slow = length > chord_gain * last_length;
    if (!(length > 1e-12 * size) || (fresh && unresolved && length > 0.5 * last_length)) break;
    const bool renew = slow || length > 0.05 * size;

    double share = 1;
    double trial_loss = 0;
    for (; share > 1e-12; share /= 3) {
      add_scaled(y, -share, step_, trial_);
      trial_loss = evaluate(trial_, trial_gradient_, renew && share == 1);
      if (trial_loss <= loss - 0.05 * share * slope + 1e-13 * std::abs(loss)) break;
      if (!fresh) share = 0;
    }
    if (share > 1e-12) {
      copy(trial_, y);
      std::swap(gradient_, trial_gradient_);
      loss = trial_loss;
      last_length = share == 1 ? length : infinity;
    } else if (fresh) {
      break;
    } else {
      last_length = infinity;
    }
    fresh = renew || share < 1;
    if (share < 1) evaluate(y, gradient_, true);
  }
  return std::max(first - loss, 0.0);
}

Vector SoftmaxError::curvature() {
  const Index n = features_.columns();
  // The second derivatives in the scores are at most 1/2, or the largest loss.
  const double most = kind_ == Kind::cross_entropy ? 0.5 : largest_loss_;
  Vector weights(rows_.size() * padded(1));
  for (Index i = 0; i < rows_.size(); ++i) weights[i * padded(1)] = most * weights_[i];
  Vector sums(pairs(n) * padded(1));
  kernels<RowKernels>().spread_pairs(features_.choose(rows_), weights.data(), padded(1),
                                     sums.data());
  Vector matrix(n * n);
  for (Index j = 0; j < n; ++j) {
    for (Index l = 0; l <= j; ++l) {
      matrix[j * n + l] = matrix[l * n + j] = sums[(pairs(j) + l) * padded(1)];
    }
    matrix[j * n + j] += ridge_;
  }
  return matrix;
}

}  // namespace poise
