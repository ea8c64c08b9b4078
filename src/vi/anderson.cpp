#include "vi/anderson.hpp"

#include <cmath>
#include <numeric>

#include "core/vectors.hpp"

namespace poise {
namespace {

// Added to the diagonal of the Gram matrix, whose differences are scaled to length 1.
constexpr double ridge = 1e-12;
// The least squared sine of the angle between a new difference and the span of the others.
constexpr double least_novelty = 1e-4;
// The last point's part in the least w below which it has added nothing, and the part that it gets.
constexpr double stagnant = 0.1;
constexpr double lean = 0.5;
constexpr Index short_vector = 1U << 15U;

}  // namespace

Anderson::Anderson(Index n, Index memory)
    : n_(n), memory_(memory), factor_((memory + 1) * (memory + 1)), scratch_(memory + 1) {}

void Anderson::clear() {
  points_.clear();
  views_.clear();
  lengths_.clear();
}

void Anderson::add(const PointPtr& point) {
  // In a long vector each point kept costs about as much as a sparse F, and an easy problem is over
  // before it would gain by many.
  const Index earned = n_ <= short_vector ? memory_ : 2 + added_++ / 32;
  if (lengths_.size() >= std::min(earned, memory_)) forget_oldest();
  points_.push_back(point);
  views_.push_back(point->view());
  if (count() == 0) return;

  with_difference_.resize(count());
  with_last_.resize(count());
  kernels<PointKernels>().correlate(views_, n_, with_difference_, with_last_);
  const double length = std::sqrt(with_difference_.back());
  if (!(length > epsilon * point->merit && length < infinity)) {
    clear();
    add(point);
    return;
  }
  lengths_.push_back(length);
  // When the new difference repeats old ones, they disagree only where F is not affine, and the
  // oldest knows least about F here.
  while (factor_last_row() < least_novelty) forget_oldest();
}

Extrapolation Anderson::propose(double step, Out z) {
  const Out weights = Out(scratch_).first(count());
  for (Index j = 0; j < count(); ++j) weights[j] = with_last_[j] / lengths_[j];
  solve_lower(weights);
  const double merit = points_.back()->merit;
  const double least = std::sqrt(std::max(0.0, merit * merit - dot(weights, weights)));
  for (Index j = count(); j-- > 0;) {
    weights[j] /= row(j)[j];
    add_scaled(weights.first(j), -weights[j], row(j).first(j), weights.first(j));
    weights[j] /= lengths_[j];
  }
  // Where F is a rotation, every other point adds nothing to the least w. The proposal would then
  // repeat the last one, so it leans towards the last point, which holds the new direction.
  if (count() > 0 && std::abs(1 - weights.back()) * merit < stagnant * least) {
    scale(1 - lean * least / merit, weights, weights);
  }
  return kernels<PointKernels>().extrapolate(views_, weights, step, z);
}

void Anderson::solve_lower(Out values) {
  for (Index j = 0; j < values.size(); ++j) {
    const In lower = row(j).first(j);
    // A vector load would wait for the entries that were just stored one by one.
    const double known = j < 16
                             ? std::inner_product(lower.begin(), lower.end(), values.begin(), 0.0)
                             : dot(lower, values.first(j));
    values[j] = (values[j] - known) / row(j)[j];
  }
}

// Returns the squared sine of the angle between the last difference and the span of the others.
double Anderson::factor_last_row() {
  const Index last = count() - 1;
  const Out cosines = row(last).first(last);
  for (Index j = 0; j < last; ++j) cosines[j] = with_difference_[j] / lengths_[j] / lengths_[last];
  solve_lower(cosines);
  const double novelty = std::max(0.0, 1 - dot(cosines, cosines));
  row(last)[last] = std::sqrt(novelty + ridge);
  return novelty;
}

// Without its first row, the factor has one diagonal too many. Rotations of neighbouring columns
// remove it, and leave the factor's product with its transpose as it was.
void Anderson::forget_oldest() {
  const Index left = count() - 1;
  const Index stride = memory_ + 1;
  for (Index j = 0; j < left; ++j) {
    const In pivot = row(j + 1).last(2);
    const double length = std::sqrt(pivot[0] * pivot[0] + pivot[1] * pivot[1]);
    const double cosine = pivot[0] / length;
    const double sine = pivot[1] / length;
    for (Index i = j; i < left; ++i) {
      double* const pair = &factor_[(i + 1) * stride + j];
      const double first = pair[0];
      pair[0] = cosine * first + sine * pair[1];
      pair[1] = cosine * pair[1] - sine * first;
    }
    copy(row(j + 1).first(j + 1), row(j));
  }
  points_.erase(points_.begin());
  views_.erase(views_.begin());
  for (Vector* entries : {&lengths_, &with_difference_, &with_last_}) {
    entries->erase(entries->begin());
  }
}

void Anderson::visit(Fields fields, Evaluator& evaluator) {
  Index size = points_.size();
  fields.index("points", size, memory_ + 2);
  points_.resize(size);
  views_.resize(size);
  for (Index j = 0; j < size; ++j) {
    evaluator.visit_point(fields.within(std::to_string(j)), points_[j]);
    fields.require(points_[j] != nullptr);
    views_[j] = points_[j]->view();
  }
  fields("added", added_);
  fields("factor", factor_);
  fields.growing("lengths", lengths_);
  fields.growing("with_last", with_last_);
  fields.require(lengths_.size() == std::max<Index>(size, 1) - 1 &&
                 with_last_.size() >= lengths_.size());
  with_difference_.resize(with_last_.size());
}

}  // namespace poise
