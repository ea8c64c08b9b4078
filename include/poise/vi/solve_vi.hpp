// Equilibria with nothing to tune. Each function states a problem and runs `solve` on it.
#pragma once

#include "poise/geometry/polyhedron.hpp"
#include "poise/solve/solve.hpp"
#include "poise/vi/operator_problem.hpp"

namespace poise {

inline constexpr double default_vi_tol = 1e-8;

/// F returns its true value plus an error that has mean 0 and is drawn afresh at each call.
struct OperatorNoise {
  /// A bound on the error's Euclidean norm; or, if it is Gaussian, on the root of its mean square.
  double size = 0;
  /// The probability that all the certificates of a solve hold.
  double confidence = 0.95;
};

struct VIOptions {
  /// With neither tolerance given, `tol` is `default_vi_tol`.
  StopRule stop = {};
  Observer observer = {};
  /// "auto", or "plain" for no acceleration.
  std::string method = "auto";
  /// See `VIMethod`; 0 turns acceleration off.
  std::optional<Index> memory = {};
  /// F is mu-strongly monotone. The result then bounds the distance to the solution.
  std::optional<double> mu = {};
  /// For `fixed_point`, in place of mu: the map multiplies Euclidean distances by at most this.
  std::optional<double> contraction = {};
  std::optional<OperatorNoise> noise = {};
};

/// What `solve_lcp` may be given besides.
struct AffineOptions {
  /// By default the set's center.
  Vector x0 = {};
  /// By default the orthant.
  SetPtr over = {};
  PenaltyPtr penalty = {};
  /// For the products; 0 means all processors. Results do not depend on it.
  int threads = 0;
};

struct VIResult : Result {
  /// The prices of the constraints at `x`, if the set is a polyhedron.
  std::optional<Multipliers> multipliers;
};

/// Solves to a natural residual, from the point of the set nearest to `x0`.
VIResult solve_vi(const OperatorProblem& problem, In x0, const VIOptions& options = {});

/// The same from its parts. A null set is the whole space.
VIResult solve_vi(Map operator_f, In x0, const SetPtr& over = {}, const PenaltyPtr& penalty = {},
                  const VIOptions& options = {});

/// Finds x = map(x), for a map of the set into itself, to a residual |x - map(x)|.
VIResult fixed_point(Map map, In x0, const SetPtr& over = {}, const VIOptions& options = {});

/// Finds z >= 0 with w = matrix z + offset >= 0 and <z, w> = 0, to a residual |min(z, w)|. On
/// another set, it solves the variational inequality of that operator.
VIResult solve_lcp(const Matrix& matrix, In offset, const VIOptions& options = {},
                   const AffineOptions& affine = {});

/// Solves any problem that offers gradients, to its own certificate: a bifunction, a saddle point,
/// a minimisation, or another of `problems/reductions.hpp`. An empty `x0` is the set's center, and
/// mu is by default the problem's own.
VIResult solve_equilibrium(const Problem& problem, In x0 = {}, const VIOptions& options = {});

}  // namespace poise
