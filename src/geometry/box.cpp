#include "poise/geometry/box.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/box_kernels.hpp"

namespace poise {

Box::Box(Vector lower, Vector upper) : lower_(std::move(lower)), upper_(std::move(upper)) {
  if (lower_.empty() || lower_.size() != upper_.size()) {
    refuse("Box has ", lower_.size(), " lower and ", upper_.size(),
           " upper bounds; give one of each for every coordinate, and at least one");
  }
  for (Index i = 0; i < lower_.size(); ++i) {
    if (!(lower_[i] <= upper_[i]) || lower_[i] == infinity || upper_[i] == -infinity) {
      refuse("Box is empty at index ", i, ": no number lies between lower ", lower_[i],
             " and upper ", upper_[i]);
    }
  }
  Vector widths(lower_.size());
  add_scaled(upper_, -1, lower_, widths);
  diameter_ = norm(widths);
  const Survey low = survey(lower_);
  const Survey high = survey(upper_);
  if (low.least == low.most && high.least == high.most) common_ = Interval{low.least, high.least};
}

double Box::violation(In x) const {
  double worst = 0;
  for (Index i = 0; i < x.size(); ++i) {
    const double nearest = std::clamp(x[i], lower_[i], upper_[i]);
    if (nearest == x[i]) continue;
    const double width = upper_[i] - lower_[i];
    const double size = std::max(std::abs(nearest), width > 0 && width < infinity ? width : 1);
    worst = std::max(worst, std::abs(x[i] - nearest) / size);
  }
  return worst;
}

void Box::project(In point, Out nearest) const {
  const auto& clips = kernels<BoxKernels>();
  // Common bounds halve the memory that it reads and writes.
  common_ ? clips.clip_all(point, *common_, nearest) : clips.clip(point, lower_, upper_, nearest);
}

std::optional<double> Box::linear_min(In g, Out y) const {
  for (Index i = 0; i < g.size(); ++i) {
    y[i] = g[i] > 0 ? lower_[i] : upper_[i];
    if (g[i] == 0) y[i] = std::clamp(0.0, lower_[i], upper_[i]);
    if (std::isinf(y[i])) return std::nullopt;
  }
  return dot(g, y);
}

Vector Box::center() const {
  Vector middle(dim());
  for (Index i = 0; i < middle.size(); ++i) {
    const bool bounded = std::isfinite(lower_[i]) && std::isfinite(upper_[i]);
    middle[i] =
        bounded ? std::midpoint(lower_[i], upper_[i]) : std::clamp(0.0, lower_[i], upper_[i]);
  }
  return middle;
}

SetPtr whole_space(Index n) {
  return std::make_shared<Box>(Vector(n, -infinity), Vector(n, infinity));
}

SetPtr orthant(Index n) { return std::make_shared<Box>(Vector(n, 0), Vector(n, infinity)); }

}  // namespace poise
