#include "control/imitation_learners.hpp"

#include <cmath>

#include "control/dense.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/box.hpp"
#include "poise/learners/mirror_learners.hpp"
#include "poise/learners/response_learners.hpp"

namespace poise {
namespace {

// The matrix times each output's weights.
Vector times(In square, In weights) {
  return product_of(square, weights, weights.size() / side_of(square));
}

class BalancedLeader final : public ResponseLearner {
 public:
  BalancedLeader(const Objective& objective, In x0)
      : ResponseLearner(whole_space(x0.size()), x0),
        objective_(objective),
        center_(objective.means()),
        usual_spreads_(spreads()),
        usual_size_(objective.score_size()) {}

  void visit(Fields& fields) override {
    ResponseLearner::visit(fields);
    past_.visit(fields);
  }

 private:
  // Each feature's mean squared distance from the expert's mean.
  [[nodiscard]] Vector spreads() const {
    const Vector products = objective_.products();
    Vector found = objective_.means();
    for (Index j = 0; j < found.size(); ++j) {
      found[j] = products[j * (found.size() + 1)] + center_[j] * (center_[j] - 2 * found[j]);
    }
    return found;
  }

  [[nodiscard]] double growth() const {
    const Vector now = spreads();
    Vector ratios;
    for (Index j = 0; j < now.size(); ++j) {
      const double usual = usual_spreads_[j];
      if (usual > 1e-12 * center_[j] * center_[j]) ratios.push_back(now[j] / usual);
    }
    const double targets = std::pow(objective_.score_size() / usual_size_, 2);
    return std::max({targets, ratios.empty() ? 1 : median(ratios), 1.0});
  }

  void respond(Loss& loss, Minimizer& minimizer, Out next) override {
    const double weight = static_cast<double>(rounds() + 1) / growth();
    if (!std::isnormal(weight)) return;
    past_.add(loss, weight);
    past_.minimize(loss, minimizer, next);
  }

  const Objective& objective_;
  Vector center_;
  Vector usual_spreads_;
  double usual_size_;
  PastLosses past_;
};

// R(x) = <x, M x> / 2, on the whole space.
class MetricMirror final : public Mirror {
 public:
  explicit MetricMirror(Vector metric) : metric_(std::move(metric)), n_(side_of(metric_)) {
    // A feature that the expert never met must still be free to move.
    const double floor = 1e-6 * trace_of(rows_of(metric_, n_)) / static_cast<double>(n_);
    for (Index i = 0; i < n_; ++i) {
      double& diagonal = metric_[i * n_ + i];
      diagonal += diagonal > 0 ? 1e-9 * diagonal : std::max(floor, 1e-100);
    }
    factor_.assign(metric_, n_);
    factor_.factor();
  }

  void encode(In x, Out theta) const override { copy(times(metric_, x), theta); }
  void decode(Out theta, Out x) const override {
    copy(theta, x);
    solve_columns(factor_, x, x.size() / n_);
  }
  [[nodiscard]] double divergence(const MirrorPoint& to, const MirrorPoint& from) const override {
    Vector move(to.x.size());
    add_scaled(to.x, -1, from.x, move);
    return dot(move, times(metric_, move)) / 2;
  }
  [[nodiscard]] double reach(const MirrorPoint& /*from*/) const override { return infinity; }
  [[nodiscard]] bool bounded() const override { return false; }
  [[nodiscard]] double convexity() const override { return 0; }

 private:
  Vector metric_;
  Index n_;
  CholeskyFactor factor_;
};

class MetricRegularizer final : public Regularizer {
 public:
  explicit MetricRegularizer(Vector metric) : metric_(std::move(metric)) {}
  [[nodiscard]] std::unique_ptr<const Mirror> on(const SetPtr& /*set*/) const override {
    return std::make_unique<MetricMirror>(metric_);
  }

 private:
  Vector metric_;
};

// The step that would minimise the loss's quadratic bound along the mirror's direction.
double allowed_step(ImitationLoss& loss, const Mirror& mirror) {
  Vector gradient(loss.x().size());
  Vector direction(gradient.size());
  loss.gradient(loss.x(), gradient);
  if (const double length = norm(gradient); length > 0) scale(1 / length, gradient, gradient);
  mirror.decode(gradient, direction);
  const double step = dot(gradient, direction) / dot(direction, times(loss.curvature(), direction));
  return std::isnormal(step) && step > 0 ? step : 1e-300;
}

}  // namespace

std::unique_ptr<Learner> balanced_leader(const Objective& objective, In x0) {
  return std::make_unique<BalancedLeader>(objective, x0);
}

std::unique_ptr<Learner> curved_descent(ImitationLoss& loss, In x0, const Vector& metric,
                                        std::optional<double> step) {
  const SetPtr over = whole_space(x0.size());
  MirrorOptions options{.x0 = {x0.begin(), x0.end()}};
  if (!metric.empty()) options.mirror = std::make_shared<MetricRegularizer>(metric);
  const std::shared_ptr<const Mirror> mirror = options.mirror->on(over);
  options.step = step ? Step(*step) : Step::custom([&loss, mirror](Index n) {
    return allowed_step(loss, *mirror) / std::sqrt(static_cast<double>(n));
  });
  return std::make_unique<MirrorDescent>(over, std::move(options));
}

}  // namespace poise
