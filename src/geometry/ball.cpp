#include "poise/geometry/ball.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {

Ball::Ball(Index n, double radius, Vector center) : radius_(radius), center_(std::move(center)) {
  if (n == 0) refuse("Ball has n = 0; it needs at least one coordinate");
  check_positive(radius, "Ball's radius");
  if (center_.empty()) center_.resize(n);
  check_vector(center_, n, "Ball's center");
}

double Ball::violation(In x) const {
  return std::max(0.0, std::sqrt(squared_distance(x, center_)) - radius_) /
         (radius_ + norm(center_));
}

void Ball::project(In point, Out nearest) const {
  add_scaled(point, -1, center_, nearest);
  const double distance = norm(nearest);
  if (distance <= radius_) {
    copy(point, nearest);
  } else {
    add_scaled(center_, radius_ / distance, nearest, nearest);
  }
}

std::optional<double> Ball::linear_min(In g, Out y) const {
  const double length = norm(g);
  for (Index i = 0; i < g.size(); ++i) {
    y[i] = center_[i] - (length > 0 ? radius_ * (g[i] / length) : 0);
  }
  return dot(g, center_) - radius_ * length;
}

}  // namespace poise
