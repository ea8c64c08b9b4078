#include "poise/geometry/potential.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/parallel.hpp"
#include "core/vectors.hpp"
#include "geometry/box_kernels.hpp"
#include "geometry/power_kernels.hpp"
#include "geometry/power_map_kernels.hpp"
#include "geometry/simplices.hpp"

namespace poise {
namespace {

void check_weights(In x, Index size, const char* name) {
  check_vector(x, size, name);
  if (survey(x).least < 0) {
    refuse(name, " is ", x[argmin(x)], " at index ", argmin(x), "; a weight cannot be negative");
  }
}

bool are_weights(In x) { return kernels<BoxKernels>().all_within(x, 0, infinity); }

// A block stays in the cache from its check to its last use.
constexpr Index block_size = 4096;

bool is_custom(const Potential& potential) {
  return dynamic_cast<const CustomPotential*>(&potential) != nullptr;
}

// Calls `body(block)` on each block of a vector, and returns whether all returned true.
bool all_blocks(const Potential& potential, Index size, const auto& body) {
  const bool shared = size >= 16 * block_size && !is_custom(potential);
  std::atomic<bool> all = true;
  parallel_for(size, 8 * block_size, shared ? 0 : 1, [&](Range piece) {
    for (Index done = 0; done < piece.size; done += block_size) {
      if (!body(Range{piece.start + done, std::min(block_size, piece.size - done)})) all = false;
    }
  });
  return all;
}

// Calls `map(from, to)` on each block. False if an entry is not in [lower, upper).
bool map_within(const Potential& potential, In from, Out to, Interval domain, const auto& map) {
  if (to.size() != from.size()) {
    refuse("the result has ", to.size(), " entries; it must have ", from.size());
  }
  const bool custom = is_custom(potential);
  return all_blocks(potential, from.size(), [&](Range block) {
    // Our own formulas go first, to work while the block is being fetched.
    if (!custom) map(block.of(from), block.of(to));
    const bool inside =
        kernels<BoxKernels>().all_within(block.of(from), domain.lower, domain.upper);
    if (custom && inside) map(block.of(from), block.of(to));
    return inside;
  });
}

// `Potential::divergence` on one block.
double block_divergence(const Potential& potential, In to, In from) {
  if (const auto* power = dynamic_cast<const PowerPotential*>(&potential)) {
    const double quick = kernels<PowerMapKernels>().divergence(power->q(), to, from);
    if (std::isfinite(quick)) return quick;
  }
  std::array<std::array<double, block_size>, 2> duals;
  const Out u(duals[0].data(), to.size());
  const Out v(duals[1].data(), to.size());
  potential.to_dual(to, u);
  potential.to_dual(from, v);
  // A coordinate on which the two agree adds nothing, even if both are 0 and their duals infinite.
  if (!all_finite(v)) {
    for (Index i = 0; i < v.size(); ++i) {
      if (to[i] == from[i]) u[i] = v[i] = 0;
    }
    if (!all_finite(v)) return infinity;
  }
  return potential.bregman({to, u}, {from, v});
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
    for (const auto& [range, total] : simplices_) {
      ranges_.push_back(range);
      unit_totals_ = unit_totals_ && total == 1;
    }
    const auto* power = dynamic_cast<const PowerPotential*>(potential_.get());
    long_entropy_ = power != nullptr && power->q() == 1 && simplices_.size() == 1 && unit_totals_ &&
                    set->dim() >= PowerKernels::long_vector;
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
    const std::vector<Shift> shifts =
        custom_ != nullptr ? custom_->to_simplices(theta, ranges_, x, 0) : std::vector<Shift>();
    for (Index k = 0; k < simplices_.size(); ++k) {
      const auto& [range, total] = simplices_[k];
      const Shift shift =
          shifts.empty() ? potential_->to_simplex(range.of(theta), range.of(x), 0) : shifts[k];
      const double top = shift.top;
      const double level = shift.level();
      for (double& value : range.of(theta)) value = (value - top) + level;
      if (total != 1) scale(total, range.of(x), range.of(x));
    }
  }

  [[nodiscard]] bool step_at_once(In theta, double step, In gradient,
                                  MirrorPoint& to) const override {
    return long_entropy_ && kernels<PowerKernels>().reweigh(theta, step, gradient, to.theta, to.x);
  }

  [[nodiscard]] bool invert(In theta, Out x) const override {
    if (!(survey(theta).most < potential_->limit())) return false;
    potential_->to_weights(theta, x, /*centred=*/true);
    for (const auto& [range, total] : simplices_) scale(total, range.of(x), range.of(x));
    return all_finite(x);
  }

  [[nodiscard]] double divergence(const MirrorPoint& to, const MirrorPoint& from) const override {
    if (unit_totals_)
      return std::max(potential_->bregman({to.x, to.theta}, {from.x, from.theta}), 0.0);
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
    potential_->to_dual(duals, duals);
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
      potential_->to_dual(theta.first(1), theta.first(1));
      fill(theta, theta.front());
    } else {
      potential_->to_dual(theta, theta);
    }
  }

  // The total is scaled to 1 a piece at a time, so that a round allocates nothing.
  [[nodiscard]] double divergence(Weights to, Weights from, double total) const {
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
  const CustomPotential* custom_ = dynamic_cast<const CustomPotential*>(potential_.get());
  std::vector<PlacedSimplex> simplices_;
  std::vector<Range> ranges_;
  bool unit_totals_ = true;
  bool long_entropy_ = false;
};

}  // namespace

void Potential::psi(In u, Out x) const {
  const double end = limit() + origin();
  const auto map = [this](In from, Out to) { to_weights(from, to, /*centred=*/false); };
  if (map_within(*this, u, x, {-infinity, end}, map)) return;
  const auto bad = std::ranges::find_if_not(u, [end](double value) { return value < end; });
  refuse("u is ", *bad, " at index ", bad - u.begin(), "; psi is defined below ", end);
}

void Potential::f(In x, Out values) const {
  const auto map = [this](In from, Out to) { to_function(from, to); };
  if (!map_within(*this, x, values, {0, infinity}, map)) check_weights(x, x.size(), "x");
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
  Vector parts(to.size() / block_size + 1);
  const auto measure = [&](Range block) {
    if (!are_weights(block.of(to)) || !are_weights(block.of(from))) return false;
    parts[block.start / block_size] = block_divergence(*this, block.of(to), block.of(from));
    return true;
  };
  if (to.size() != from.size() || !all_blocks(*this, to.size(), measure)) {
    check_weights(from, from.size(), "the second point");
    check_weights(to, from.size(), "the first point");
  }
  return std::max(sum(parts), 0.0);
}

std::unique_ptr<const Mirror> mirror_of(PotentialPtr potential, const SetPtr& set) {
  return std::make_unique<PotentialMirror>(std::move(potential), set);
}

}  // namespace poise
