#pragma once

#include <cmath>
#include <memory>

#include "core/buffer.hpp"
#include "core/dispatch.hpp"
#include "poise/core/state.hpp"
#include "vi/equilibrated.hpp"
#include "vi/point_kernels.hpp"

namespace poise {

/// A point x = prox(z) with f = F(x) and w = f + (z - x) / step. That w is in (F + dh)(x), so its
/// norm, the *merit*, is 0 only at a solution. The merit bounds the natural residual and, unlike
/// it, scales with F.
struct Point {
  explicit Point(Index n)
      : memory(make_buffer<double>(3 * n)),
        x(memory.get(), n),
        f(memory.get() + n, n),
        w(memory.get() + 2 * n, n) {}

  [[nodiscard]] bool finite() const { return merit < infinity; }
  [[nodiscard]] PointView view() const { return {x.data(), f.data(), w.data()}; }

  Buffer<double> memory;
  Out x;
  Out f;
  Out w;
  /// Infinite if anything here is not finite.
  double merit = infinity;
  /// How much of the merit may be rounding.
  double rounding = 0;
  /// |x| and |f|.
  double size = 0;
  double force = 0;
};

using PointPtr = std::shared_ptr<const Point>;

/// How F changes between two points.
struct Secant : SecantProducts {
  explicit Secant(const SecantProducts& products) : SecantProducts(products) {}
  Secant(const Point& from, const Point& to)
      : Secant(kernels<PointKernels>().secant(from.view(), to.view(), from.x.size())) {}

  [[nodiscard]] double move() const { return std::sqrt(xx); }
  /// The inverse of F's slope; infinite where F is constant.
  [[nodiscard]] double reach() const { return ff > 0 ? move() / std::sqrt(ff) : infinity; }
  /// The cosine of the angle between the changes in x and in F is below -`cosine`, which no
  /// monotone F allows.
  [[nodiscard]] bool repels(double cosine) const { return xf < -cosine * move() * std::sqrt(ff); }
};

/// Makes every evaluation of F, counts them, and keeps the best point. A point that nobody holds
/// any more gives its memory to the next, so points are shared and never copied.
class Evaluator final {
 public:
  /// The problem must outlive this. If it restates another, `restated` measures the residuals.
  explicit Evaluator(const OperatorProblem& problem, const Equilibrated* restated = nullptr);

  /// Where to write the next z. Evaluating it overwrites it.
  [[nodiscard]] Out z() { return {scratch_.get(), dim_}; }

  /// The point prox(z) for this step.
  PointPtr evaluate(double step);
  /// The point of the set nearest to z. It has no w, and its merit is its natural residual.
  PointPtr evaluate_nearest();
  /// The same for a z that is in the set already.
  PointPtr evaluate_in_set();

  /// A point whose merit comes near `target` has its natural residual measured.
  void aim_at(double target) { target_ = target; }

  [[nodiscard]] Index dim() const { return dim_; }
  [[nodiscard]] Index calls() const { return calls_; }
  /// Null before the first evaluation.
  [[nodiscard]] const PointPtr& best() const { return best_; }
  /// About the natural residual of `best`, or more.
  [[nodiscard]] double least_error() const { return least_error_; }

  void visit(Fields& fields);
  /// Saves a point, which may be null, or loads one into this evaluator's memory.
  void visit_point(Fields fields, PointPtr& point);

 private:
  std::shared_ptr<Point> spare();
  bool fill_in(Point& point, double step);
  PointPtr measure(const std::shared_ptr<Point>& point);
  double residual(const Point& point);
  void offer(const PointPtr& point, double error);

  const OperatorProblem& problem_;
  const Equilibrated* restated_;
  Index dim_;
  Buffer<double> scratch_;
  std::vector<std::shared_ptr<Point>> pool_;
  double target_ = 0;
  Index calls_ = 0;
  PointPtr best_;
  double least_error_ = infinity;
};

}  // namespace poise
