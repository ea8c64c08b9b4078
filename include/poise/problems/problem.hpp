#pragma once

#include <memory>
#include <optional>

#include "poise/geometry/set.hpp"
#include "poise/problems/certificate.hpp"

namespace poise {

/// The loss f_x(.) that a decision x brings about. It owns its scratch memory, so use one per
/// thread.
class Loss {
 public:
  virtual ~Loss() = default;

  /// Makes this f_x, and does the work that depends on x alone.
  virtual void query(In x) = 0;

  /// f_x(y), which is convex in y.
  virtual double value(In y) = 0;

  /// The gradient of f_x at y.
  virtual void gradient(In y, Out g) = 0;

  /// Writes a minimiser of f_x over the set and returns true, if the loss knows one.
  virtual bool best_response(Out /*y*/) { return false; }
};

/// What is known about a problem before it is queried.
struct Traits {
  /// f_x(y) - f_x(x) changes sign when x and y swap, as in minimisation and zero-sum games. Then a
  /// learner's average regret bounds the gap of its average decision (Cheng et al., Theorem 2).
  bool skew_symmetric = false;
  /// A bound on the `scale` of the problem's certificates.
  double scale = 1;
  /// How much the rounding of the problem's data may add to a gap.
  double data_error = 0;
};

/// A bifunction f_x(y) on a set: the loss of deciding y in the world that x creates. An equilibrium
/// is an x that minimises f_x. Problems are immutable.
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual const SetPtr& set() const = 0;
  [[nodiscard]] virtual Traits traits() const { return {}; }

  /// The loss must not outlive the problem.
  [[nodiscard]] virtual std::unique_ptr<Loss> make_loss() const = 0;

  /// Measures a point of the set with one query: the gap if the loss knows a best response, else a
  /// bound on the gap if the set is bounded, else the residual.
  [[nodiscard]] virtual Certificate certify(In x) const;
};

}  // namespace poise
