#pragma once

#include <optional>
#include <string>
#include <vector>

#include "poise/problems/certificate.hpp"
#include "poise/solve/method.hpp"

namespace poise {

/// The state of a solve at one moment.
struct TracePoint {
  Index calls = 0;
  double seconds = 0;
  /// The best certificate so far, if points were certified at this moment.
  std::optional<double> certificate = {};
  /// The method's own guess at it, which proves nothing.
  std::optional<double> estimate = {};
  /// See `Result::regret_bound`.
  std::optional<double> regret_bound = {};
};

/// Whatever the status, `x` is the best point certified and `certificate` holds for it.
struct Result {
  Status status = Status::converged;
  Vector x;
  PointKind point = PointKind::last;
  Certificate certificate;
  /// The value that the certificate had to reach.
  double tolerance = 0;
  /// Evaluations of the operator, those of certificates included.
  Index calls = 0;
  double seconds = 0;
  /// The regret, when a learner played.
  std::optional<Regret> regret;
  /// The bound that this regret gives on the gap of the learner's average (Cheng et al., Theorem
  /// 2), when the problem is skew-symmetric.
  std::optional<double> regret_bound;
  /// A bound on the Euclidean distance from `x` to the solution. `solve_vi` and its kin give it for
  /// a strongly monotone operator.
  std::optional<double> distance_bound;
  /// Its length grows as the logarithm of the calls.
  std::vector<TracePoint> trace;

  [[nodiscard]] bool converged() const { return status == Status::converged; }

  /// A few plain lines: how good `x` is proved to be, and what to try if it fell short.
  [[nodiscard]] std::string summary() const;
};

}  // namespace poise
