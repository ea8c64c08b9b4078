#include "poise/problems/bifunction.hpp"

#include <array>
#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/problems/slopes.hpp"

namespace poise {
namespace {

class CallbackLoss final : public Loss {
 public:
  CallbackLoss(const Callbacks& callbacks, const SetPtr& set)
      : callbacks_(callbacks),
        world_size_(callbacks.observe ? callbacks.world_size : set->dim()),
        summary_(world_size_ + (callbacks.value ? 0 : set->dim())) {
    if (!callbacks.gradient) slopes_.emplace(set);
    if (!callbacks.value) along_ = gradient_along_ = Vector(set->dim());
  }

  void query(In x, Index round) override {
    if (callbacks_.observe) {
      callbacks_.observe(x, round, world());
    } else {
      copy(x, world());
    }
    if (!callbacks_.value) copy(x, origin());
    if (callbacks_.drifts) drift_ = callbacks_.budget ? budget(round) : std::optional<double>();
  }

  double value(In y) override {
    return callbacks_.value ? callbacks_.value(world(), y) : integral_to(y);
  }

  void gradient(In y, Out g) override {
    if (slopes_) {
      slopes_->gradient([this](In near) { return value(near); }, y, g);
    } else {
      callbacks_.gradient(world(), y, g);
    }
  }

  bool best_response(Out y) override {
    if (!callbacks_.best_response) return false;
    callbacks_.best_response(world(), y);
    return true;
  }

  [[nodiscard]] In summary() const override { return summary_; }
  void restore(In summary) override { copy(summary, summary_); }
  [[nodiscard]] bool averages() const override { return callbacks_.averages && callbacks_.value; }
  [[nodiscard]] std::optional<double> drift() const override { return drift_; }

 private:
  Out world() { return Out(summary_).first(world_size_); }
  // Where a value that is integrated from gradients is 0: the queried decision.
  Out origin() { return Out(summary_).subspan(world_size_); }

  [[nodiscard]] double budget(Index round) const {
    const double size = callbacks_.budget(round);
    if (size != 0) check_positive(size, "a budget other than 0");
    return size;
  }

  double integral_to(In y) {
    if (std::equal(y.begin(), y.end(), origin().begin())) return 0;
    const Rules whole = integrate(y, {0, 1});
    const double tolerance = 1e-10 * whole.size;
    // The two rules agree on a quadratic loss.
    if (std::abs(whole.gauss - whole.midpoint) <= tolerance) return whole.gauss;
    int splits_left = 200;
    return refine(y, {0, 1}, whole.gauss, tolerance, splits_left);
  }

  // Halves a stretch until the halves confirm the `coarse` integral over it.
  double refine(In y, Interval stretch, double coarse, double tolerance, int& splits_left) {
    const double middle = (stretch.lower + stretch.upper) / 2;
    const double left = integrate(y, {stretch.lower, middle}).gauss;
    const double right = integrate(y, {middle, stretch.upper}).gauss;
    if (!(std::abs(left + right - coarse) > tolerance) || --splits_left < 0) return left + right;
    const double first = refine(y, {stretch.lower, middle}, left, tolerance, splits_left);
    return first + refine(y, {middle, stretch.upper}, right, tolerance, splits_left);
  }

  struct Rules {
    double gauss = 0;  // three points, exact for a loss of degree six
    double midpoint = 0;
    double size = 0;  // of the terms
  };

  // The loss's change over a stretch of the way from the origin to y.
  Rules integrate(In y, Interval stretch) {
    constexpr double offset = 0.3872983346207417;  // sqrt(3 / 20)
    constexpr std::array<std::pair<double, double>, 3> nodes{
        {{0.5 - offset, 5. / 18}, {0.5 + offset, 5. / 18}, {0.5, 8. / 18}}};
    const double width = stretch.upper - stretch.lower;
    Rules rules;
    for (const auto& [place, weight] : nodes) {
      add_scaled(y, -1, origin(), along_);
      add_scaled(origin(), stretch.lower + place * width, along_, along_);
      callbacks_.gradient(world(), along_, gradient_along_);
      add_scaled(y, -1, origin(), along_);
      rules.midpoint = width * dot(gradient_along_, along_);
      rules.gauss += weight * rules.midpoint;
      rules.size += weight * width * norm(gradient_along_) * (norm(along_) + 1e-5 * norm(y));
    }
    return rules;
  }

  const Callbacks& callbacks_;
  Index world_size_;
  Vector summary_;
  std::optional<double> drift_ = 0;
  std::optional<Slopes> slopes_;
  Vector along_;
  Vector gradient_along_;
};

}  // namespace

Bifunction::Bifunction(SetPtr over, Callbacks callbacks, const Constants& constants, In equilibrium)
    : over_(std::move(over)),
      callbacks_(std::move(callbacks)),
      traits_{
          .offers = {static_cast<bool>(callbacks_.value), static_cast<bool>(callbacks_.gradient),
                     static_cast<bool>(callbacks_.best_response)},
          .stationary = !callbacks_.drifts,
          .constants = constants.completed()} {
  if (!over_) refuse("Bifunction's set is null; give it a set");
  if (!callbacks_.value && !callbacks_.gradient) {
    refuse("Bifunction has neither a value nor a gradient function; give it one, or both");
  }
  if (!equilibrium.empty()) traits_.equilibrium = checked_point(*over_, equilibrium, "equilibrium");
}

std::unique_ptr<Loss> Bifunction::make_loss() const {
  return std::make_unique<CallbackLoss>(callbacks_, over_);
}

}  // namespace poise
