// What the collect-and-refit loops share. T(x) is the model fitted to the data that the model x
// brings about, and an equilibrium is an x = T(x).
#pragma once

#include <complex>

#include "poise/core/interrupt.hpp"
#include "poise/solve/solve.hpp"

namespace poise {

/// What plain retraining, x' = T(x), does near an equilibrium. It is an estimate, from the
/// eigenvalues of T's slope within the directions that were explored.
struct Stability {
  enum class Verdict : std::uint8_t {
    converges,   ///< every eigenvalue lies inside the unit circle
    oscillates,  ///< one lies outside, but damping brings it in
    leaves,      ///< one has a real part of 1 or more, which no damping cures
  };

  Verdict verdict = Verdict::converges;
  /// The largest in size first; one for each direction explored.
  std::vector<std::complex<double>> eigenvalues;
  /// The h in (0, 1] with which x' = x + h (T(x) - x) converges fastest, and the h below which it
  /// converges at all. Both are empty if it leaves.
  std::optional<double> damping;
  std::optional<double> damping_limit;
  /// About how far off the eigenvalue that decides the verdict may be.
  double doubt = 0;
  /// Whether every direction was measured, and well enough that none can hide a worse eigenvalue.
  bool complete = true;

  /// `eigenvalues` must not be empty.
  static Stability from(std::vector<std::complex<double>> eigenvalues);

  /// The one with the largest real part if it leaves, and otherwise the largest.
  [[nodiscard]] std::complex<double> deciding() const;
  /// How far that one is from giving another verdict.
  [[nodiscard]] double margin() const;
  [[nodiscard]] std::string summary() const;
};

std::string_view name(Stability::Verdict verdict);

/// The certificate is |x - T(x)|. Where T is sampled it is an estimate of that, raised by the half
/// width of a 95% interval.
struct RefitResult : Result {
  /// |x - T(x)| in each round.
  Vector residuals;
  /// The model that the method would have tried next.
  Vector last;
  std::optional<Stability> stability;
  /// A few plain lines: what was found, how good it is, and what to try if it fell short.
  std::string report;
};

inline constexpr double default_refit_tol = 1e-8;

}  // namespace poise
