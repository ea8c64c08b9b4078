// What the collect-and-refit loops share. T(x) is the model fitted to the data that the model x
// brings about, and an equilibrium is an x = T(x).
#pragma once

#include <complex>

#include "poise/core/interrupt.hpp"
#include "poise/solve/solve.hpp"

namespace poise {

/// What plain retraining, x' = T(x), does near an equilibrium, by the eigenvalues of T's slope.
struct Stability {
  enum class Verdict : std::uint8_t {
    converges,   ///< every eigenvalue lies inside the unit circle
    oscillates,  ///< one lies outside, but damping brings it in
    leaves,      ///< one has a real part of 1 or more, which no damping cures
    unknown,     ///< the slope was measured too roughly, or in too few directions
  };

  Verdict verdict = Verdict::unknown;
  /// The largest in size first; one for each direction explored.
  std::vector<std::complex<double>> eigenvalues;
  /// The h in (0, 1] with which x' = x + h (T(x) - x) converges fastest, and an estimate of the h
  /// below which it converges at all. Both are empty if it leaves, or that is unknown.
  std::optional<double> damping;
  std::optional<double> damping_limit;
  /// About how far off the eigenvalue that decides the verdict may be.
  double doubt = infinity;

  /// `eigenvalues` must not be empty.
  static Stability from(std::vector<std::complex<double>> eigenvalues);
  /// Lowers the limit, and `damping` with it.
  void limit_damping(double limit);
  /// Makes the verdict `unknown`.
  void withdraw();

  /// The one with the largest real part if it leaves, and otherwise the largest.
  [[nodiscard]] std::complex<double> deciding() const;
  /// How far that one is from giving another verdict.
  [[nodiscard]] double margin() const;
  /// Whether it lies on the unit circle, as far as rounding tells. That counts as oscillating.
  [[nodiscard]] bool on_the_edge() const;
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
