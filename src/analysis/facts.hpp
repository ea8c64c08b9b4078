#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

#include "analysis/equilibrium.hpp"
#include "analysis/totals.hpp"
#include "poise/learners/learner.hpp"
#include "poise/learners/step.hpp"

namespace poise {

/// What the theorems need to know of a learner, as it was before the run.
struct Rule {
  enum class Kind : std::uint8_t { other, greedy, mann, halpern, descent, optimistic, mirror_prox };

  static Rule of(const Learner& learner);

  Kind kind = Kind::other;
  /// It has played no round yet, which matters to a rule that remembers.
  bool fresh = false;
  double inertia = 0;
  Step step = {};
  bool euclidean = false;
  /// As the functions of `Mirror` that have these names give them at the start.
  double convexity = 0;
  double reach = infinity;
  bool bounded = false;
};

/// What a run was played under.
struct Setting {
  Traits traits;
  Index dim = 0;
  double diameter = 0;
  Rule rule;
  bool noisy = false;
  bool biased = false;
  /// A bound on the noise's norm; infinite if none was declared.
  double noise = 0;
  double risk = 0;
};

/// An assumption that does not hold. It never leaves this part.
class Unmet final : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The quantities in the theorems. Asking for one that is unknown, or assuming something false,
/// throws `Unmet`, so a bound can be written as its formula alone.
class Facts final {
 public:
  /// All three must outlive this.
  Facts(const Setting& setting, const Totals& sums, const std::function<const Located&()>& locate)
      : totals(sums), rule(setting.rule), setting_(setting), locate_(locate) {}

  static void assume(bool holds, const char* otherwise) {
    if (!holds) throw Unmet{otherwise};
  }
  void assume_stationary() const;
  void assume_exact_gradients() const;
  /// alpha >= beta, or alpha > beta.
  void assume_nonexpansive() const;
  void assume_contractive() const;
  void assume_learner(Rule::Kind kind) const;

  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] double rounds() const { return static_cast<double>(totals.rounds); }
  [[nodiscard]] double alpha() const;
  [[nodiscard]] double beta() const;
  [[nodiscard]] double gamma() const;
  /// beta / alpha.
  [[nodiscard]] double kappa() const;
  [[nodiscard]] double diameter() const;
  /// Bounds on |F|: at the decisions played, and on the whole set.
  [[nodiscard]] double gradient_played() const;
  [[nodiscard]] double gradient_anywhere() const;
  /// sum a_n.
  [[nodiscard]] double drift() const;
  /// How far a computed best response may be from the true one.
  [[nodiscard]] double response_error() const;

  /// The step of a learner of this kind, which must be constant; and of Euclidean mirror descent.
  [[nodiscard]] double constant_step(Rule::Kind kind) const;
  [[nodiscard]] double gradient_step() const;

  /// Bounds on |x_1 - x*|, B(x* || x_1), sum |x_n - x*|^2 and sum <F(x_n), x_n - x*>.
  [[nodiscard]] double first_distance() const;
  [[nodiscard]] double first_divergence() const;
  [[nodiscard]] Interval squared_distances(const Cloud& points, double further = 0) const;
  [[nodiscard]] double linearized_at_equilibrium() const;

  const Totals& totals;
  const Rule& rule;

 private:
  [[nodiscard]] const Located& equilibrium() const;

  const Setting& setting_;
  const std::function<const Located&()>& locate_;
};

}  // namespace poise
