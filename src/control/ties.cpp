#include "control/ties.hpp"

#include <cmath>

#include "core/vectors.hpp"
#include "poise/control/settle.hpp"

namespace poise {

Index shared_values(In x, In r, In other_x, In other_r) {
  if (!(squared_distance(x, other_x) > 1e-8 * dot(x, x))) return 0;
  Index count = 0;
  for (Index i = 0; i < x.size(); ++i) {
    const double size =
        std::abs(x[i]) + std::abs(r[i]) + std::abs(other_x[i]) + std::abs(other_r[i]);
    if (std::abs((x[i] + r[i]) - (other_x[i] + other_r[i])) <= epsilon * size) ++count;
  }
  return count;
}

bool TieWatch::note(In x, In refit, double doubt) {
  next_r_.resize(x.size());
  add_scaled(refit, -1, x, next_r_);
  bool jumped = false;
  if (x_.empty()) {
    ties_likely_ = norm(next_r_) <= 1e-12 * norm(x);
  } else {
    ties_likely_ = ties_likely_ || shared_values(x, next_r_, x_, r_) > 0;
    const double step = std::sqrt(squared_distance(x, x_));
    const double change = std::sqrt(squared_distance(next_r_, r_)) - doubt;
    if (step <= std::max(0.1 * reach_, 0.01 * norm(x))) {
      ++quiet_;
      jumped = step > 0 && change > 4 * steepest_ * step;
    }
    if (step > 0) steepest_ = std::max(steepest_, change / step);
  }
  reach_ = std::max(reach_, norm(next_r_));
  x_.assign(x.begin(), x.end());
  std::swap(r_, next_r_);
  return jumped;
}

Index TieWatch::owed() const {
  return ties_likely_ ? Settle::most_ties - std::min(quiet_, Settle::most_ties) : 0;
}

}  // namespace poise
