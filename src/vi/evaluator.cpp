#include "vi/evaluator.hpp"

#include <cmath>

#include "core/vectors.hpp"
#include "vi/point_kernels.hpp"

namespace poise {
namespace {

// The norm of `values`, from their sum of squares unless that has left the range of doubles.
double root(double squares, In values) {
  return squares > 1e-280 && squares < infinity ? std::sqrt(squares) : norm(values);
}

}  // namespace

Evaluator::Evaluator(const OperatorProblem& problem, const Equilibrated* restated)
    : problem_(problem),
      restated_(restated),
      dim_(problem.set()->dim()),
      scratch_(make_buffer<double>(2 * dim_)) {}

PointPtr Evaluator::evaluate(double step) {
  const std::shared_ptr<Point> point = spare();
  if (!fill_in(*point, step)) return point;
  const SquaredNorms squares =
      kernels<PointKernels>().complete(z(), step, point->x, point->f, point->w);
  const double merit = root(squares.w, point->w);
  if (!std::isfinite(merit)) return point;
  point->merit = merit;
  point->size = root(squares.x, point->x);
  point->force = root(squares.f, point->f);
  point->rounding = epsilon * (point->size / step + point->force);
  offer(point, merit <= 8 * std::max(target_, point->rounding) ? residual(*point) : merit);
  return point;
}

PointPtr Evaluator::evaluate_nearest() {
  const std::shared_ptr<Point> point = spare();
  // A step this short leaves of a prox only the projection onto its domain.
  return fill_in(*point, epsilon * epsilon) ? measure(point) : point;
}

PointPtr Evaluator::evaluate_in_set() {
  const std::shared_ptr<Point> point = spare();
  copy(z(), point->x);
  problem_.apply(point->x, point->f);
  ++calls_;
  return measure(point);
}

PointPtr Evaluator::measure(const std::shared_ptr<Point>& point) {
  fill(point->w, 0);
  point->merit = residual(*point);
  point->size = norm(point->x);
  point->force = norm(point->f);
  // A point much larger than the best has to gain more than its rounding could.
  const double outgrown = best_ ? std::max(0.0, point->size - 2 * best_->size) : 0;
  offer(point, point->merit + 16 * epsilon * outgrown);
  return point;
}

std::shared_ptr<Point> Evaluator::spare() {
  for (const std::shared_ptr<Point>& point : pool_) {
    if (point.use_count() == 1) return point;
  }
  return pool_.emplace_back(std::make_shared<Point>(dim_));
}

// Sets x and f, and returns whether z was one at which the caller's functions may be called.
bool Evaluator::fill_in(Point& point, double step) {
  point.merit = infinity;
  if (!(dot(z(), z()) < infinity)) return false;
  problem_.prox(z(), step, point.x);
  problem_.apply(point.x, point.f);
  ++calls_;
  return true;
}

double Evaluator::residual(const Point& point) {
  const Out scratch(scratch_.get(), 2 * dim_);
  return restated_ != nullptr ? restated_->residual(point.x, point.f, scratch)
                              : problem_.residual(point.x, point.f, scratch);
}

// A gain within rounding is none: on the way to infinity it would trade a near point for a far one.
void Evaluator::offer(const PointPtr& point, double error) {
  if (best_ && !(error < (1 - 1e-6) * least_error_)) return;
  best_ = point;
  least_error_ = error;
}

void Evaluator::visit(Fields& fields) {
  fields("calls", calls_);
  fields("least_error", least_error_);
  visit_point(fields.within("best"), best_);
}

void Evaluator::visit_point(Fields fields, PointPtr& point) {
  if (!fields.present("present", point != nullptr)) {
    point.reset();
    return;
  }
  const std::shared_ptr<Point> held =
      fields.loading() ? spare() : std::const_pointer_cast<Point>(point);
  fields("x", held->x);
  fields("f", held->f);
  fields("w", held->w);
  fields("merit", held->merit);
  fields("rounding", held->rounding);
  fields("size", held->size);
  fields("force", held->force);
  point = held;
}

}  // namespace poise
