#pragma once

#include <memory>

#include "poise/geometry/set.hpp"

namespace poise {

/// A point with its dual coordinates, theta = grad R(x). Learners keep theta because x loses what
/// underflows: a weight that reached 0 could never come back.
struct MirrorPoint {
  Vector x;
  Vector theta;
};

/// A regulariser R on one set: the geometry in which a learner steps.
class Mirror {
 public:
  virtual ~Mirror() = default;

  /// theta = grad R(x). Refuses an `x` at which that is not finite.
  virtual void encode(In x, Out theta) const = 0;

  /// x = argmax <theta, x> - R(x) over the set; then theta becomes grad R(x).
  virtual void decode(Out theta, Out x) const = 0;

  /// Decodes theta - step * gradient into `to`, in fewer passes over memory than that takes step by
  /// step. False if it has no such way for these numbers, as when one is not finite.
  [[nodiscard]] virtual bool step_at_once(In /*theta*/, double /*step*/, In /*gradient*/,
                                          MirrorPoint& /*to*/) const {
    return false;
  }

  /// The Bregman divergence B(to || from) = R(to) - R(from) - <grad R(from), to - from>.
  [[nodiscard]] virtual double divergence(const MirrorPoint& to, const MirrorPoint& from) const = 0;

  /// A bound on B(u || from) over all u in the set; it may be infinite.
  [[nodiscard]] virtual double reach(const MirrorPoint& from) const = 0;

  /// Whether `reach` is finite and the same from every point.
  [[nodiscard]] virtual bool bounded() const = 0;

  /// A modulus of strong convexity in the Euclidean norm: B(u || x) >= convexity |u - x|^2 / 2.
  [[nodiscard]] virtual double convexity() const = 0;

  /// B(u || from) for any u in the set, also one that `encode` refuses. It may be infinite.
  [[nodiscard]] virtual double divergence_to(In u, const MirrorPoint& from) const {
    MirrorPoint to{{u.begin(), u.end()}, Vector(u.size())};
    encode(to.x, to.theta);
    return divergence(to, from);
  }

  /// Writes the x, in the set or not, with grad R(x) = theta. False if it finds none.
  [[nodiscard]] virtual bool invert(In /*theta*/, Out /*x*/) const { return false; }

  /// Whether `decode` changes theta only in ways that no later step can notice. Then stepping from
  /// the last point and summing all the steps from the first give the same points.
  [[nodiscard]] virtual bool lossless() const { return false; }
};

/// A choice of R that is not yet tied to a set; see potential.hpp.
class Regularizer {
 public:
  virtual ~Regularizer() = default;

  /// Refuses a set on which this R is not defined.
  [[nodiscard]] virtual std::unique_ptr<const Mirror> on(const SetPtr& set) const = 0;
};

using RegularizerPtr = std::shared_ptr<const Regularizer>;

}  // namespace poise
