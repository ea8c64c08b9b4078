#pragma once

#include "poise/solve/method.hpp"
#include "poise/vi/operator_problem.hpp"

namespace poise {

/// How many past points the default method extrapolates from, for `n` unknowns. It is fewer for a
/// large problem, where each costs three vectors of memory and as many passes over them a call.
Index default_memory(Index n);

/// The default method for a variational inequality: optimistic steps that find their own size,
/// restarts from their mean, and safeguarded Anderson acceleration. It evaluates F only on the set,
/// and backs away from points where F is not finite.
///
/// When it is slow, it also tries coordinates in which F is about equally steep. Where F is not
/// monotone, acceleration can lead astray, so in time the plain method runs too, from the same
/// start. The method gives up only when all three have.
class VIMethod final : public Method {
 public:
  /// Starts at the point of the set nearest to `x0`. A `memory` of 0 is the plain method. The
  /// problem must outlive this.
  VIMethod(const OperatorProblem& problem, In x0, std::optional<Index> memory = {});
  ~VIMethod() override;

  Work step(double target) override;
  [[nodiscard]] std::vector<Candidate> candidates() const override;
  void visit(Fields& fields) override;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace poise
