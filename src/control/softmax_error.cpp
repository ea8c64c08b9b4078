#include "control/softmax_error.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

constexpr Index most_iterations = 500;
constexpr double chord_gain = 0.03;

constexpr Index pairs(Index n) { return n * (n + 1) / 2; }
constexpr Index block_for(Index actions) { return padded(std::max<Index>(pairs(actions - 1), 1)); }

// The rows taken at a time: their second derivatives stay in the cache.
Index chunk_rows(Index actions) { return std::clamp<Index>(4096 / block_for(actions), 4, 128); }

// Writes -weight p_a p_b for b < a. `Actions` is their number if that is known, which unrolls the
// loops, and otherwise 0.
template <Index Actions>
void fill_products(In weights, const double* p, Index actions, double* out) {
  const Index count = Actions > 0 ? Actions : actions;
  for (const double weight : weights) {
    double* h = out;
    for (Index a = 1; a < count; ++a) {
      const double weighted = -weight * p[a];
      for (Index b = 0; b < a; ++b) *h++ = weighted * p[b];
    }
    p += padded(count);
    out += block_for(count);
  }
}

}  // namespace

SoftmaxError::SoftmaxError(Index features, Index actions, Kind kind, RidgeTerms ridge, Index groups,
                           Poll poll)
    : Objective(features, ridge),
      actions_(actions),
      width_(padded(actions)),
      kind_(kind),
      poll_(std::move(poll)),
      features_(features),
      summary_(groups),
      table_(features * width_),
      table_gradient_(table_),
      scores_(chunk_rows(actions) * width_),
      logs_(2 * chunk_rows(actions)),
      second_derivatives_(chunk_rows(actions) * block_for(actions)),
      gradient_(features * actions),
      step_(gradient_),
      reduced_(features * (actions - 1)),
      trial_(gradient_),
      trial_gradient_(gradient_) {}

template <class Body>
void SoftmaxError::for_each_chunk(const Body& body) {
  const Index size = chunk_rows(actions_);
  for (Index start = 0; start < rows_.size(); start += size) {
    if (poll_ && (gradient_.size() > 256 || start > 4096)) poll_();
    const Range chunk{start, std::min(size, rows_.size() - start)};
    body(chunk, features_.choose(chunk.of(std::span<const Index>(rows_))));
  }
}

void SoftmaxError::note_targets(In targets) {
  targets_.insert(targets_.end(), targets.begin(), targets.end());
  if (kind_ != Kind::disadvantage) return;
  largest_loss_ = std::max(largest_loss_, -survey(targets).least);
  if (largest_loss_ > 0) ridge().set_factor(largest_loss_ / 100);
}

void SoftmaxError::assign(FeatureRows features, In targets) {
  features_ = std::move(features);
  note_targets(targets);
  for (Index i = 1; i <= features_.rows(); ++i) group_starts_.push_back(i);
}

void SoftmaxError::set_group(Index group, In rows) {
  group_starts_.resize(group + 1, group_starts_.back());
  dense_.clear();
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
  target_sums_.clear();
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
  if (follows_examples()) standardise(poll_);
}

double SoftmaxError::cross_entropy(Range chunk, bool second_order) {
  if (second_order) {
    static constexpr std::array unrolled{fill_products<0>, fill_products<1>, fill_products<2>,
                                         fill_products<3>, fill_products<4>, fill_products<5>,
                                         fill_products<6>};
    unrolled[actions_ < unrolled.size() ? actions_ : 0](chunk.of(In(weights_)), scores_.data(),
                                                        actions_, second_derivatives_.data());
  }
  return dot(chunk.of(In(weights_)), In(logs_).first(chunk.size));
}

double SoftmaxError::disadvantage(Range chunk, bool second_order) {
  double loss = 0;
  for (Index i = 0; i < chunk.size; ++i) {
    double* const p = &scores_[i * width_];
    const double* const t = &targets_[rows_[chunk.start + i] * actions_];
    const double weight = weights_[chunk.start + i];
    double mean = 0;
    for (Index a = 0; a < actions_; ++a) mean += p[a] * t[a];
    loss -= weight * mean;
    double* h = &second_derivatives_[i * block_for(actions_)];
    for (Index a = 0; second_order && a < actions_; ++a) {
      for (Index b = 0; b < a; ++b) *h++ = weight * p[a] * p[b] * (t[a] + t[b] - 2 * mean);
    }
    for (Index a = 0; a < actions_; ++a) p[a] *= mean - t[a];
  }
  return loss;
}

// The cross-entropy is the logarithm of a sum, less the expert's mean score. That is linear in the
// weights, with these coefficients.
void SoftmaxError::sum_targets() {
  fill(table_gradient_, 0);
  for_each_chunk([&](Range chunk, const ChosenRows& phi) {
    for (Index i = 0; i < chunk.size; ++i) {
      const double* const targets = &targets_[phi.rows[i] * actions_];
      for (Index a = 0; a < actions_; ++a) scores_[i * width_ + a] = targets[a];
    }
    kernels<RowKernels>().spread(phi, &weights_[chunk.start], scores_.data(), width_,
                                 table_gradient_.data());
  });
  target_sums_.resize(gradient_.size());
  restride(table_gradient_, width_, target_sums_, actions_, actions_);
}

double SoftmaxError::add_rows(bool second_order) {
  const bool entropy = kind_ == Kind::cross_entropy;
  const Index block = block_for(actions_);
  if (entropy && actions_ <= DenseExamples::most_actions && dense_.choose(features_, rows_)) {
    double* const blocks = second_order ? blocks_.data() : nullptr;
    return dense_.add(weights_, {table_.data(), actions_, table_gradient_.data(), blocks, block},
                      poll_);
  }
  const auto& kernel = kernels<RowKernels>();
  double loss = 0;
  for_each_chunk([&](Range chunk, const ChosenRows& phi) {
    kernel.combine(phi, table_.data(), width_, scores_.data());
    kernel.softmax(Out(scores_).first(chunk.size * width_), actions_, Out(logs_).first(chunk.size),
                   Out(logs_).last(chunk.size));
    loss += entropy ? cross_entropy(chunk, second_order) : disadvantage(chunk, second_order);
    kernel.spread(phi, &weights_[chunk.start], scores_.data(), width_, table_gradient_.data());
    if (second_order) kernel.spread_pairs(phi, second_derivatives_.data(), block, blocks_.data());
  });
  return loss;
}

double SoftmaxError::evaluate(In y, Out g, bool second_order) {
  const bool entropy = kind_ == Kind::cross_entropy;
  if (entropy && target_sums_.empty()) sum_targets();
  restride(y, actions_, table_, width_, actions_);
  fill(table_gradient_, 0);
  if (second_order) blocks_.assign(pairs(features_.columns()) * block_for(actions_), 0);
  double loss = add_rows(second_order);
  restride(table_gradient_, width_, g, actions_, actions_);
  loss += ridge().add_gradient(y, g);
  rounding_ = 1e-13 * std::abs(loss);
  if (!entropy) return loss;
  add_scaled(g, -1, target_sums_, g);
  rounding_ += 1e-14 * norm(y) * norm(target_sums_);
  return loss - dot(y, target_sums_);
}

// In the weights of all actions but the last, less the last's, for weights whose mean over the
// actions is 0.
void SoftmaxError::assemble_block(Index j, Index l) {
  const Index k = actions_ - 1;
  const Out diagonal = Out(scores_).first(actions_);
  const double* h = &blocks_[(pairs(j) + l) * block_for(actions_)];
  const double held = ridge()(l, j) * (l == j ? 1 + shift_ : 1);
  const double shared = held / static_cast<double>(actions_);
  for (Index a = 0; a <= k; ++a) {
    double total = 0;
    for (Index b = 0; b < a; ++b, ++h) {
      total += *h;
      diagonal[b] += *h;
      if (a == k) continue;
      factor_(l * k + b, j * k + a) = *h - shared;
      if (l < j) factor_(l * k + a, j * k + b) = *h - shared;
    }
    diagonal[a] = total;
  }
  for (Index a = 0; a < k; ++a) factor_(l * k + a, j * k + a) = held - shared - diagonal[a];
}

void SoftmaxError::assemble_hessian() {
  factor_.reset(reduced_.size());
  for (Index j = 0; j < features_.columns(); ++j) {
    for (Index l = 0; l <= j; ++l) assemble_block(j, l);
  }
}

// Only the ridge sees the weights' mean over the actions, and takes it to 0.
void SoftmaxError::find_step(In y) {
  const Index k = actions_ - 1;
  const auto mean_of = [&](In values, Index j) {
    const In row = values.subspan(j * actions_, actions_);
    return std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(actions_);
  };
  for (Index j = 0; j < features_.columns(); ++j) {
    const double mean = mean_of(gradient_, j);
    for (Index a = 0; a < k; ++a) reduced_[j * k + a] = gradient_[j * actions_ + a] - mean;
  }
  factor_.solve(reduced_);
  for (Index j = 0; j < features_.columns(); ++j) {
    for (Index a = 0; a <= k; ++a) step_[j * actions_ + a] = a < k ? reduced_[j * k + a] : 0;
    const double shift = mean_of(y, j) - mean_of(step_, j);
    for (Index a = 0; a <= k; ++a) step_[j * actions_ + a] += shift;
  }
}

// Where the Hessian is not positive definite, it is shifted until it is, by multiples of the ridge.
void SoftmaxError::factor_hessian() {
  shift_ = shift_ > 8 ? shift_ / 8 : 0;
  assemble_hessian();
  while (!factor_.factor(poll_) && all_finite(blocks_) && shift_ < infinity) {
    shift_ = std::max(4 * shift_, 1.0);
    assemble_hessian();
  }
}

// Returns the share of the step that was taken, which is 0 if none helps.
double SoftmaxError::take_step(Out y, double& loss, bool backtrack, bool second_order) {
  const double slope = dot(gradient_, step_);
  for (int trial = 0; trial < (backtrack ? 25 : 1); ++trial) {
    const double share = std::pow(3.0, -trial);
    add_scaled(y, -share, step_, trial_);
    const double trial_loss = evaluate(trial_, trial_gradient_, second_order && share == 1);
    if (!(trial_loss <= loss - 0.05 * share * slope + rounding_)) continue;
    copy(trial_, y);
    std::swap(gradient_, trial_gradient_);
    loss = trial_loss;
    return share;
  }
  return 0;
}

double SoftmaxError::minimize(Out y) {
  bool fresh = true;  // whether the blocks were summed at y
  shift_ = 0;
  const double first = evaluate(y, gradient_, fresh);
  double loss = first;
  double travelled = 0;
  double last_length = infinity;
  for (Index iteration = 0; iteration < most_iterations; ++iteration) {
    if (fresh) factor_hessian();
    find_step(y);
    const double length = norm(step_);
    const double size = norm(y) + 1e-3;
    const bool slow = !(length <= chord_gain * last_length);
    // The last step needs no test: it leaves the move good to about seven digits.
    const double negligible = std::clamp(1e-5 * travelled, 1e-12 * size, 1e-7 * size);
    const bool quadratic = fresh && shift_ == 0 && length <= 1e-6 * norm(y);
    if (quadratic || (length <= negligible && (fresh || !slow))) {
      loss -= dot(gradient_, step_) / 2;
      add_scaled(y, -1, step_, y);
      break;
    }
    if (fresh && !(dot(gradient_, step_) > rounding_) && !(length < 0.5 * last_length)) break;

    const bool renew = slow || length > 0.05 * size;
    const double share = take_step(y, loss, fresh, renew);
    if (share == 0 && fresh) break;
    travelled += share * length;
    last_length = share == 1 ? length : infinity;
    fresh = renew || share < 1;
    if (share < 1) evaluate(y, gradient_, true);
  }
  return std::max(first - loss, 0.0);
}

Vector SoftmaxError::means() const {
  Vector ones(rows_.size() * padded(1), 1);
  Vector sums(features_.columns() * padded(1));
  kernels<RowKernels>().spread(features_.choose(rows_), weights_.data(), ones.data(), padded(1),
                               sums.data());
  Vector found(features_.columns());
  restride(sums, padded(1), found, 1, 1);
  return found;
}

Vector SoftmaxError::products() const {
  const Index n = features_.columns();
  Vector weights(rows_.size() * padded(1));
  restride(weights_, 1, weights, padded(1), 1);
  Vector sums(pairs(n) * padded(1));
  kernels<RowKernels>().spread_pairs(features_.choose(rows_), weights.data(), padded(1),
                                     sums.data());
  Vector matrix(n * n);
  for (Index j = 0; j < n; ++j) {
    for (Index l = 0; l <= j; ++l) {
      matrix[j * n + l] = matrix[l * n + j] = sums[(pairs(j) + l) * padded(1)];
    }
  }
  return matrix;
}

}  // namespace poise
