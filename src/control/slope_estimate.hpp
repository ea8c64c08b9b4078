#pragma once

#include "control/eigenvalues.hpp"
#include "poise/control/settle.hpp"

namespace poise {

/// The slope of T at a point, within the directions along which it has been seen to change: the
/// Rayleigh-Ritz method on secants, continued by Arnoldi's method on finite differences.
class SlopeEstimate final {
 public:
  /// A point with its residual T(x) - x, and the variance of that. They must outlive this.
  struct Sample {
    In x;
    In r;
    double variance = 0;
  };

  /// `noise` is that of one refit. Unless they are `exact`, refits are trusted to six digits: they
  /// may come in float32, or from a solver with a tolerance.
  SlopeEstimate(Sample center, double noise, bool exact = false)
      : center_(center), noise_(noise), exact_(exact) {}

  void offer(Sample sample) { offered_.push_back(sample); }

  /// Calls `probe` at most `probes` times, on the set. Empty if nothing is known.
  std::optional<Stability> stability(const Set& over, const Settle::Probe& probe, Index probes);

 private:
  struct Prober {
    const Set& over;
    const Settle::Probe& probe;
    double length;
    Index repeats;
  };
  struct Judgement {
    Stability stability;
    Vector unexplained;
  };

  /// The most that the residual has been seen to change for a step of 1, beyond doubt.
  [[nodiscard]] double steepest() const;
  std::optional<Judgement> conclude(double bend, bool probed);
  void measure(const Prober& prober, Vector direction);
  /// `bend` is the length over which T is taken to be far from linear.
  bool add(const Sample& sample, double bend, double worst);
  std::optional<Judgement> explore(const Set& over, const Settle::Probe& probe, Index probes,
                                   double bend);
  [[nodiscard]] double error_of(const Sample& sample) const;
  double doubt_about(const Eigenpair& pair, Vector& unexplained) const;
  [[nodiscard]] std::optional<Judgement> judge() const;

  Sample center_;
  double noise_;
  bool exact_;
  std::vector<Sample> offered_;
  // Orthonormal directions, how the residual changes along each, and how wrong that may be.
  std::vector<Vector> directions_;
  std::vector<Vector> images_;
  Vector errors_;
};

}  // namespace poise
