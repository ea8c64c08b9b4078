#include "poise/problems/slopes.hpp"

#include <cmath>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {

Slopes::Slopes(SetPtr set)
    : set_(std::move(set)),
      center_(set_->center()),
      units_(center_.size(), 1),
      inside_(center_),
      direction_(center_),
      moved_(center_),
      probe_(center_) {
  // Opposite corners show a box's sides, which may be in very different units.
  fill(direction_, -1);
  if (!set_->linear_min(units_, moved_) || !set_->linear_min(direction_, probe_)) return;
  const double usual = set_->diameter() / static_cast<double>(units_.size());
  for (Index i = 0; i < units_.size(); ++i) {
    const double side = probe_[i] - moved_[i];
    if (side > 0) units_[i] = std::min(1.0, side / usual);
  }
}

void Slopes::move_inside(In y) {
  constexpr double share = 1e-6;
  add_scaled(center_, -1, y, inside_);
  add_scaled(y, share, inside_, inside_);
  // The center of a simplex is about diameter / dim from its faces.
  const double diameter = set_->diameter();
  const double room =
      diameter < infinity ? diameter / (2 * static_cast<double>(y.size())) : std::max(1.0, norm(y));
  reach_ = std::max(share * room, 1e-11 * norm(y));
}

double Slopes::slope(const Function& f, double length) {
  if (reach_ == 0) return 0;
  const double step = reach_ / length;
  const auto value_at = [&](double signed_step) {
    add_scaled(inside_, signed_step, direction_, moved_);
    set_->project(moved_, probe_);
    return f(probe_);
  };
  const double ahead = value_at(step);
  return (ahead - value_at(-step)) / (2 * step);
}

void Slopes::gradient(const Function& f, In y, Out g) {
  move_inside(y);
  fill(direction_, 0);
  for (Index i = 0; i < y.size(); ++i) {
    direction_[i] = units_[i];
    g[i] = slope(f, 1) / units_[i];
    direction_[i] = 0;
  }
}

void Slopes::sampled_gradient(const Function& f, In y, Index directions, std::uint64_t seed,
                              Out g) {
  move_inside(y);
  fill(g, 0);
  const double length = std::sqrt(static_cast<double>(y.size()));
  Index drawn = 0;
  for (Index k = 0; k < directions; ++k) {
    for (Index i = 0; i < y.size(); ++i) {
      direction_[i] = uniform(seed, drawn++) < 0.5 ? -units_[i] : units_[i];
    }
    const double share = slope(f, length) / static_cast<double>(directions);
    for (Index i = 0; i < y.size(); ++i) g[i] += share / direction_[i];
  }
}

}  // namespace poise
