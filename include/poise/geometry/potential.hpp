#pragma once

#include <cmath>
#include <functional>

#include "poise/geometry/mirror.hpp"

namespace poise {

/// The lambda that normalises a vector, in parts so that a large theta swallows no digits: x_i has
/// the centred dual coordinate (theta_i - top) + level().
struct Shift {
  double top = 0;
  double root = 0;
  /// Entropy scales its weights rather than search, and leaves the logarithm to whoever wants it.
  double factor = 1;

  [[nodiscard]] double level() const { return factor == 1 ? root : root + std::log(factor); }
};

/// Weights, and their centred dual coordinates. A weight of 0 may have minus infinity there.
struct Weights {
  In x;
  In dual;
};

/// An increasing convex map psi from dual coordinates to weights, with its function f, where
/// f' inverts psi (Putta, "Online Mirror Descent using Potentials"). As a regulariser it is
/// R(x) = sum f(x_i) on a simplex or a product of them, or total * R(x / total) for another total.
///
/// Inside, a dual coordinate u is *centred*, v = u - origin(), which keeps its digits where f' has
/// a large constant term.
class Potential : public Regularizer {
 public:
  /// Both refuse an entry outside their domain, and their two vectors must not overlap. These and
  /// `divergence` share a long vector between all processors, unless the potential is your own.
  void psi(In u, Out x) const;
  void f(In x, Out values) const;

  /// Writes x = psi(theta + lambda), with the lambda that makes x sum to 1. An
  /// entry of -infinity gets weight 0; NaN, +infinity and all -infinity are refused. A `guess` of
  /// lambda, such as the last round's, saves passes. The two vectors must not overlap.
  // NOLINTBEGIN(modernize-use-nodiscard): most callers want only x
  Shift normalize(In theta, Out x) const;
  Shift normalize(In theta, Out x, double guess) const;
  // NOLINTEND(modernize-use-nodiscard)

  /// The lambda of a `Shift` that this potential found.
  [[nodiscard]] double lambda(Shift shift) const { return (shift.level() + origin()) - shift.top; }

  /// The Bregman divergence of sum f, between weights that need not sum to 1. It may be infinite.
  [[nodiscard]] double divergence(In to, In from) const;

  // What a potential implements. These trust their arguments, and a map may write over its own.

  [[nodiscard]] virtual double origin() const { return 0; }
  /// psi is defined on the centred coordinates below this.
  [[nodiscard]] virtual double limit() const { return infinity; }
  /// psi, of coordinates that are `centred` or not.
  virtual void to_weights(In dual, Out x, bool centred) const = 0;
  virtual void to_dual(In x, Out dual) const = 0;
  virtual void to_function(In x, Out values) const = 0;
  /// `normalize`, with a guess of level - top, or NaN for none. Where that refuses, the result has
  /// a NaN.
  [[nodiscard]] virtual Shift to_simplex(In theta, Out x, double guess) const = 0;
  [[nodiscard]] virtual double bregman(Weights to, Weights from) const = 0;
  /// A lower bound on f'' over (0, 1].
  [[nodiscard]] virtual double convexity() const { return 1; }

 protected:
  /// If set, `normalize` calls this in place of `to_simplex`. On ten entries, each indirect call is
  /// a tenth of the time.
  Shift (*closed_form_)(In theta, Out x) = nullptr;
};

using PotentialPtr = std::shared_ptr<const Potential>;

/// The mirror of a potential whose psi stays positive. Refuses a set that is not made of simplices.
std::unique_ptr<const Mirror> mirror_of(PotentialPtr potential, const SetPtr& set);

struct PowerKernels;

/// The potentials with f''(x) = x^(q - 2), for q in [0, 1].
class PowerPotential : public Potential {
 public:
  [[nodiscard]] double q() const { return q_; }

  [[nodiscard]] std::unique_ptr<const Mirror> on(const SetPtr& set) const final;

  [[nodiscard]] double origin() const final { return q_ == 1 ? 0 : -limit(); }
  [[nodiscard]] double limit() const final { return q_ == 1 ? infinity : 1 / (1 - q_); }
  void to_weights(In dual, Out x, bool centred) const final;
  void to_dual(In x, Out dual) const final;
  void to_function(In x, Out values) const final;
  [[nodiscard]] Shift to_simplex(In theta, Out x, double guess) const final;
  [[nodiscard]] double bregman(Weights to, Weights from) const final;

 protected:
  explicit PowerPotential(double q);

 private:
  double q_;
  const PowerKernels* kernels_;
};

/// f(x) = x ln x - x and psi = exp. A step multiplies each weight by exp(-step * gradient).
class Entropy final : public PowerPotential {
 public:
  Entropy() : PowerPotential(1) {}
};

/// f(x) = -x^q / (q (1 - q)). The lower q, the more slowly a weight falls. At q = 1 it is
/// `Entropy` and at q = 0 `LogBarrier`; weights and divergences are continuous at both ends.
class Tsallis final : public PowerPotential {
 public:
  explicit Tsallis(double q) : PowerPotential(q) {}
};

/// f(x) = -ln x and psi(u) = -1 / u.
class LogBarrier final : public PowerPotential {
 public:
  LogBarrier() : PowerPotential(0) {}
};

/// f(x) = x^2 / 2, with the clipped map psi(u) = max(u, 0). As a regulariser it serves on any set,
/// and its step is the projected gradient step. Since psi reaches 0, lazy updates differ from
/// greedy ones.
class Euclidean final : public Potential {
 public:
  [[nodiscard]] std::unique_ptr<const Mirror> on(const SetPtr& set) const override;

  void to_weights(In dual, Out x, bool centred) const override;
  void to_dual(In x, Out dual) const override;
  void to_function(In x, Out values) const override;
  [[nodiscard]] Shift to_simplex(In theta, Out x, double guess) const override;
  [[nodiscard]] double bregman(Weights to, Weights from) const override;
};

/// The formulas of a potential. Each replaces every entry of a vector by its image.
struct PotentialFormulas {
  using Map = std::function<void(Out values)>;

  /// Positive, increasing and convex, with its derivative.
  Map psi;
  Map psi_prime;
  /// `f_prime` inverts psi, and is -infinity at 0.
  Map f;
  Map f_prime;
  /// psi is defined below this.
  double limit = infinity;
};

/// A potential of the caller's own. It allocates, and calls the formulas from one thread.
class CustomPotential final : public Potential {
 public:
  /// Refuses formulas that disagree with each other at a few sample points.
  explicit CustomPotential(PotentialFormulas formulas);

  [[nodiscard]] const PotentialFormulas& formulas() const { return formulas_; }

  [[nodiscard]] std::unique_ptr<const Mirror> on(const SetPtr& set) const override;

  [[nodiscard]] double limit() const override { return formulas_.limit; }
  void to_weights(In dual, Out x, bool centred) const override;
  void to_dual(In x, Out dual) const override;
  void to_function(In x, Out values) const override;
  [[nodiscard]] Shift to_simplex(In theta, Out x, double guess) const override;
  [[nodiscard]] double bregman(Weights to, Weights from) const override;
  [[nodiscard]] double convexity() const override { return convexity_; }

  /// `to_simplex` on each of the `rows` that make up theta, in as few calls of the formulas as one
  /// row takes. Empty where `normalize` would refuse a row's entries.
  [[nodiscard]] std::vector<Shift> to_simplices(In theta, std::span<const Range> rows, Out x,
                                                double guess) const;

 private:
  PotentialFormulas formulas_;
  double dual_of_one_ = 0;
  double f_of_zero_ = 0;
  double convexity_ = 0;
};

}  // namespace poise
