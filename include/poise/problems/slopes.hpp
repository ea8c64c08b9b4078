#pragma once

#include <cstdint>
#include <functional>

#include "poise/geometry/set.hpp"

namespace poise {

/// Estimates gradients from values by central differences, without leaving the set.
///
/// The differences are taken a millionth of the way from the point to the set's center, where there
/// is room to move both ways. On a flat set, such as a simplex, they give the part of the gradient
/// that lies along it.
class Slopes final {
 public:
  using Function = std::function<double(In)>;

  explicit Slopes(SetPtr set);

  /// From two values for each coordinate.
  void gradient(const Function& f, In y, Out g);

  /// From two values for each of `directions` random directions: noisier, but right on average.
  void sampled_gradient(const Function& f, In y, Index directions, std::uint64_t seed, Out g);

 private:
  void move_inside(In y);
  /// The slope of f along `direction_`, whose length is `length`.
  double slope(const Function& f, double length);

  SetPtr set_;
  Vector center_;
  Vector units_;  // at most 1: how far each coordinate is probed, in reaches
  Vector inside_;
  Vector direction_;
  Vector moved_;
  Vector probe_;
  double reach_ = 0;
};

}  // namespace poise
