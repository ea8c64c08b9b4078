#include "poise/problems/slopes.hpp"

#include <cmath>

#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {

Slopes::Slopes(SetPtr set)
    : set_(std::move(set)),
      center_(set_->center()),
      inside_(center_),
      direction_(center_),
      moved_(center_),
      probe_(center_) {}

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
    direction_[i] = 1;
    g[i] = slope(f, 1);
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
    for (double& sign : direction_) sign = uniform(seed, drawn++) < 0.5 ? -1 : 1;
    add_scaled(g, slope(f, length) / static_cast<double>(directions), direction_, g);
  }
}

}  // namespace poise
