#pragma once

#include "control/slope_judge.hpp"
#include "poise/control/settle.hpp"

namespace poise {

/// Noise below this share of the parameters' length is taken for rounding.
inline constexpr double faint_noise = 1e-7;

/// Measures the slope of T at a point: by Arnoldi's method on finite differences from a random
/// direction, or with no probes to spend, by the secants to points that were played.
class SlopeEstimate final {
 public:
  /// A point with its residual T(x) - x, and the variance of that.
  struct Sample {
    Vector x;
    Vector r;
    double variance = 0;
  };

  /// `noise` is that of one refit. With none, refits are still trusted to only six digits: they may
  /// come in float32, or from a solver with a tolerance.
  SlopeEstimate(Sample center, double noise) : center_(std::move(center)), noise_(noise) {}

  void offer(Sample sample) { offered_.push_back(std::move(sample)); }

  /// Calls `probe` at most `probes` times, on the set. Call it once.
  Stability stability(const Set& over, const Settle::Probe& probe, Index probes);

 private:
  struct Prober {
    const Set& over;
    const Settle::Probe& probe;
    Index left;
    Index repeats = 1;
    double length = 0;
    double error = 0;  // of a slope, beyond the noise
    bool deflected = false;
  };

  /// The most that the residual has been seen to change for a step of 1, beyond doubt.
  [[nodiscard]] double steepest() const;
  void rescale(bool spanned);
  [[nodiscard]] double roughness() const;
  [[nodiscard]] Sample sample_along(Prober& prober, In direction, double length) const;
  /// Sets the probes' length to one over which T is straight, and returns such a probe.
  Sample calibrate(Prober& prober, const Vector& direction);
  /// `error` is that of the sample's residual. It is left out if the slope's would pass `worst`.
  bool add(const Sample& sample, double error, double worst);
  bool add_probe(const Prober& prober, const Sample& sample);
  void begin(Prober& prober);
  [[nodiscard]] Vector leftover(Index k) const;
  Stability by_probes(Prober& prober);
  void add_secants(double curvature, double worst);
  [[nodiscard]] std::optional<double> measured_curvature();
  Stability by_secants_and_probes(Prober& prober);
  Stability by_secants();

  Sample center_;
  double noise_;
  std::vector<Sample> offered_;
  // The samples are divided by these, which leaves the eigenvalues as they are.
  Vector units_;
  double bend_ = 1;       // the length over which T is taken to be far from linear
  bool resolved_ = true;  // whether the probes can be as short as every parameter needs
  MeasuredSlope slope_;
};

}  // namespace poise
