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
  about_zero_ = survey(center_).nonzeros == 0;
}

double Ball::violation(In x) const {
  return std::max(0.0, std::sqrt(squared_distance(x, center_)) - radius_) /
         (radius_ + norm(center_));
}

void Ball::project(In point, Out nearest) const {
  // In a product of many small balls, calls of the vector routines would take most of the time.
  if (point.size() <= 4) {
    double squares = 0;
    for (Index i = 0; i < point.size(); ++i)
      squares += (point[i] - center_[i]) * (point[i] - center_[i]);
    if (squares > 1e-280 && squares < infinity) {
      const double factor = radius_ / std::sqrt(squares);
      for (Index i = 0; i < point.size(); ++i) {
        nearest[i] = factor >= 1 ? point[i] : center_[i] + factor * (point[i] - center_[i]);
      }
      return;
    }
  }
  if (!about_zero_) add_scaled(point, -1, center_, nearest);
  const double distance = norm(about_zero_ ? point : nearest);
  if (distance <= radius_) {
    copy(point, nearest);
  } else if (about_zero_) {
    scale(radius_ / distance, point, nearest);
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
