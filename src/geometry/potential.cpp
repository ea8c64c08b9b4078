#include "poise/geometry/potential.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/simplices.hpp"

namespace poise {
namespace {

void check_weights(In x, Index size, const char* name) {
  check_vector(x, size, name);
  if (survey(x).least < 0) {
    refuse(name, " is ", x[argmin(x)], " at index ", argmin(x), "; a weight cannot be negative");
  }
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_theta(In theta, Index size) {
  if (theta.empty() || size != theta.size()) {
    refuse("theta has ", theta.size(), " entries and x has ", size,
           "; they must have the same number, and at least one");
  }
  for (Index i = 0; i < theta.size(); ++i) {
    if (!(theta[i] < infinity)) {
      refuse("theta is ", theta[i], " at index ", i,
             "; every entry must be finite, or -inf for a weight of 0");
    }
  }
  refuse("every entry of theta is -inf, so nothing can have weight; make one of them finite");
}

Shift checked(In theta, Out x, const auto& to_simplex) {
  if (theta.empty() || x.size() != theta.size()) refuse_theta(theta, x.size());
  const Shift shift = to_simplex();
  if (std::isunordered(shift.root, shift.factor)) refuse_theta(theta, x.size());
  return shift;
}

class PotentialMirror final : public Mirror {
 public:
  PotentialMirror(PotentialPtr potential, const SetPtr& set)
      : potential_(std::move(potential)), simplices_(simplices_of(set)) {
    if (simplices_.empty()) {
      refuse("this mirror needs a Simplex or a Product of them; on this set use Euclidean");
    }
  }

  void encode(In x, Out theta) const override {
    for (Index i = 0; i < x.size(); ++i) {
      if (!(x[i] > 0)) {
        refuse("the point is ", x[i], " at index ", i,
               ", and with this mirror a weight of 0 stays 0 for ever; make every weight positive");
      }
    }
    to_dual(x, theta);
  }

  // A decoded theta has lambda = 0, and a step moves it little: a warm start with no state to keep.
  void decode(Out theta, Out x) const override {
    for (const auto& [range, total] : simplices_) {
      const Shift shift = potential_->to_simplex(range.of(theta), range.of(x), 0);
      const double top = shift.top;
      const double level = shift.level();
      for (double& value : range.of(theta)) value = (value - top) + level;
      if (total != 1) scale(total, range.of(x), range.of(x));
    }
  }

  [[nodiscard]] bool invert(In theta, Out x) const override {
    if (!(survey(theta).most < potential_->limit())) return false;
    copy(theta, x);
    potential_->to_weights(x, /*centred=*/true);
    for (const auto& [range, total] : simplices_) scale(total, range.of(x), range.of(x));
    return all_finite(x);
  }

  [[nodiscard]] double divergence(const MirrorPoint& to, const MirrorPoint& from) const override {
    double sum = 0;
    for (const auto& [range, total] : simplices_) {
      sum += divergence({range.of(In(to.x)), range.of(In(to.theta))},
                        {range.of(In(from.x)), range.of(In(from.theta))}, total);
    }
    return std::max(sum, 0.0);
  }

  [[nodiscard]] double divergence_to(In u, const MirrorPoint& from) const override {
    MirrorPoint to{{u.begin(), u.end()}, Vector(u.size())};
    to_dual(u, to.theta);
    return divergence(to, from);
  }

  // The divergence is convex, so the farthest point is a vertex: that of the least weight.
  [[nodiscard]] double reach(const MirrorPoint& from) const override {
    std::array<double, 2> duals{0, 1};
    potential_->to_dual(duals);
    MirrorPoint vertex{Vector(from.x.size()), Vector(from.x.size(), duals[0])};
    for (const auto& [range, total] : simplices_) {
      const Index i = range.start + argmin(range.of(In(from.theta)));
      vertex.x[i] = total;
      vertex.theta[i] = duals[1];
    }
    return divergence(vertex, from);
  }

  [[nodiscard]] bool bounded() const override { return false; }
  [[nodiscard]] bool lossless() const override { return true; }

  [[nodiscard]] double convexity() const override {
    double most = 0;
    for (const PlacedSimplex& simplex : simplices_) most = std::max(most, simplex.total);
    return potential_->convexity() / most;
  }

 private:
  void to_dual(In x, Out theta) const {
    for (const auto& [range, total] : simplices_) scale(1 / total, range.of(x), range.of(theta));
    // Most learners start from even weights.
    if (const Survey weights = survey(theta); weights.least == weights.most) {
      potential_->to_dual(theta.first(1));
      fill(theta, theta.front());
    } else {
      potential_->to_dual(theta);
    }
  }

  // Another total is scaled to 1 a piece at a time, so that a round allocates nothing.
  [[nodiscard]] double divergence(Weights to, Weights from, double total) const {
    if (total == 1) return potential_->bregman(to, from);
    std::array<double, 256> u;
    std::array<double, 256> x;
    double sum = 0;
    for (Range piece; piece.start < to.x.size(); piece.start += piece.size) {
      piece.size = std::min(u.size(), to.x.size() - piece.start);
      scale(1 / total, piece.of(to.x), u);
      scale(1 / total, piece.of(from.x), x);
      sum += potential_->bregman({{u.data(), piece.size}, piece.of(to.dual)},
                                 {{x.data(), piece.size}, piece.of(from.dual)});
    }
    return total * sum;
  }

  PotentialPtr potential_;
  std::vector<PlacedSimplex> simplices_;
};

}  // namespace

void Potential::psi(Out values) const {
  for (Index i = 0; i < values.size(); ++i) {
    if (!(values[i] < limit() + origin())) {
      refuse("u is ", values[i], " at index ", i, "; psi is defined below ", limit() + origin());
    }
  }
  to_weights(values, /*centred=*/false);
}

void Potential::f(Out values) const {
  check_weights(values, values.size(), "x");
  to_function(values);
}

Shift Potential::normalize(In theta, Out x) const {
  return checked(theta, x,
                 [&] { return closed_form_ ? closed_form_(theta, x) : to_simplex(theta, x, NAN); });
}

Shift Potential::normalize(In theta, Out x, double guess) const {
  if (closed_form_) return normalize(theta, x);
  return checked(theta, x, [&] { return to_simplex(theta, x, guess - origin()); });
}

double Potential::divergence(In to, In from) const {
  check_weights(from, from.size(), "the second point");
  check_weights(to, from.size(), "the first point");
  // A coordinate on which the two agree adds nothing, even if both are 0 and their duals infinite.
  MirrorPoint a;
  MirrorPoint b;
  for (Index i = 0; i < to.size(); ++i) {
    if (to[i] == from[i]) continue;
    a.x.push_back(to[i]);
    b.x.push_back(from[i]);
  }
  for (MirrorPoint* point : {&a, &b}) {
    point->theta = point->x;
    to_dual(point->theta);
  }
  if (!all_finite(b.theta)) return infinity;
  return std::max(bregman({a.x, a.theta}, {b.x, b.theta}), 0.0);
}

std::unique_ptr<const Mirror> mirror_of(PotentialPtr potential, const SetPtr& set) {
  return std::make_unique<PotentialMirror>(std::move(potential), set);
}

}  // namespace poise
