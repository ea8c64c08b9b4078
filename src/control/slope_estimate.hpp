#pragma once

#include "control/eigenvalues.hpp"
#include "poise/control/settle.hpp"

namespace poise {

/// The slope of T at a point, within the directions along which it has been seen to change: the
/// Rayleigh-Ritz method on secants, continued by Arnoldi's method on finite differences.
class SlopeEstimate final {
 public:
  /// A point with its residual T(x) - x, and the variance of that.
  struct Sample {
    Vector x;
    Vector r;
    double variance = 0;
  };

  /// `noise` is that of one refit. Unless they are `exact`, refits are trusted to six digits: they
  /// may come in float32, or from a solver with a tolerance.
  SlopeEstimate(Sample center, double noise, bool exact = false)
      : center_(std::move(center)), noise_(noise), exact_(exact) {}

  void offer(Sample sample) { offered_.push_back(std::move(sample)); }

  /// Calls `probe` at most `probes` times, on the set. Empty if nothing is known. Call it once.
  std::optional<Stability> stability(const Set& over, const Settle::Probe& probe, Index probes);

 private:
  struct Prober {
    const Set& over;
    const Settle::Probe& probe;
    Index left;
  };
  struct Judgement {
    Stability stability;
    Vector unexplained;
  };

  /// The most that the residual has been seen to change for a step of 1, beyond doubt.
  [[nodiscard]] double steepest() const;
  std::optional<Judgement> conclude(double bend, bool probed);
  /// `spanned` says that the probes will go in every direction.
  void rescale(bool spanned);
  void trust_digits_reached();
  void cross_check(Prober& prober, double length);
  [[nodiscard]] Sample sample_along(Prober& prober, In direction, double length,
                                    Index repeats) const;
  [[nodiscard]] double probe_length(double bend, double noise) const;
  /// Shortens `bend` until T is straight over a probe's length, and returns that probe.
  Sample calibrate(Prober& prober, double& bend);
  /// Takes in the first directions.
  void begin(Prober& prober, double& bend, bool calibrated);
  void measure(Prober& prober, Vector direction, double length, Index repeats);
  /// `bend` is the length over which T is taken to be far from linear.
  bool add(const Sample& sample, double bend, double worst);
  std::optional<Judgement> explore(Prober& prober, double bend);
  [[nodiscard]] double error_of(const Sample& sample) const;
  double doubt_about(const Eigenpair& pair, Vector& unexplained) const;
  [[nodiscard]] std::optional<Judgement> judge() const;

  Sample center_;
  double noise_;
  bool exact_;
  std::vector<Sample> offered_;
  // The samples are divided by these, which leaves the eigenvalues as they are.
  Vector units_;
  double fineness_ = 1;   // how much less rough T has proved than was assumed
  bool resolved_ = true;  // whether the probes can be as short as every parameter needs
  // Orthonormal directions, how the residual changes along each, and how wrong that may be.
  std::vector<Vector> directions_;
  std::vector<Vector> images_;
  Vector errors_;
};

}  // namespace poise
