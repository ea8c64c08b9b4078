#pragma once

#include "poise/vi/operator_problem.hpp"

namespace poise {

/// A problem on a box, restated with the `Scales` that its operator offers.
class Equilibrated final {
 public:
  /// Null for any other problem. It must outlive the result.
  static std::unique_ptr<const Equilibrated> of(const OperatorProblem& original);
  Equilibrated(const OperatorProblem& original, Scales scales);

  /// Its merits are at least the original's, since no scale is below 1.
  [[nodiscard]] const OperatorProblem& problem() const { return problem_; }

  [[nodiscard]] Vector from_original(In x) const;
  /// For a u in the box. A coordinate on a bound stays exactly on it.
  void to_original(In u, Out x) const;
  /// The original's natural residual, from a point and a value of the restated problem.
  [[nodiscard]] double residual(In u, In f, Out scratch) const;

 private:
  [[nodiscard]] OperatorProblem restated() const;

  const OperatorProblem& original_;
  Scales scales_;
  mutable Vector x_;
  mutable Vector f_;
  OperatorProblem problem_;
};

}  // namespace poise
