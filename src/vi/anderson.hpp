#pragma once

#include "vi/evaluator.hpp"
#include "vi/point_kernels.hpp"

namespace poise {

/// Anderson's extrapolation (type II; Walker and Ni, 2011). Of the affine combinations of the last
/// few points it finds the one whose w would be least if F were affine, and proposes the forward
/// step from there. On an affine problem with its active constraints found, this is GMRES.
///
/// The least-squares problem is kept as the Cholesky factor of the differences' Gram matrix. A
/// point enters or leaves it in a time that is quadratic in the memory.
class Anderson final {
 public:
  /// `memory` is the most differences kept, at least 1.
  Anderson(Index n, Index memory);

  void clear();
  void add(const PointPtr& point);

  /// Writes the next z. Needs at least one point.
  Extrapolation propose(double step, Out z);

  [[nodiscard]] bool empty() const { return points_.empty(); }
  void visit(Fields fields, Evaluator& evaluator);

 private:
  [[nodiscard]] Index count() const { return points_.size() - 1; }
  /// Row j of the lower-triangular factor.
  Out row(Index j) { return Out(factor_).subspan(j * (memory_ + 1), j + 1); }
  void solve_lower(Out values);
  double factor_last_row();
  void forget_oldest();

  Index n_;
  Index memory_;
  Index added_ = 0;
  std::vector<PointPtr> points_;
  std::vector<PointView> views_;
  Vector factor_;
  // One entry for each difference, oldest first.
  Vector lengths_;
  Vector with_difference_;
  Vector with_last_;
  Vector scratch_;
};

}  // namespace poise
