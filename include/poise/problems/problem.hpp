#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "poise/geometry/set.hpp"
#include "poise/problems/certificate.hpp"
#include "poise/problems/loss.hpp"

namespace poise {

/// Below, F(x) is the gradient of f_x at x, and Phi(x, y) = f_x(y) - f_x(x). Each kind implies
/// those before it.
enum class Monotone : std::uint8_t {
  unknown,
  gradient,        ///< <F(x) - F(y), x - y> >= 0
  bifunction,      ///< Phi(x, y) + Phi(y, x) <= 0
  skew_symmetric,  ///< Phi(x, y) + Phi(y, x) = 0, as in minimisation and zero-sum games
};

/// What is known to hold over the whole set, in the Euclidean norm.
struct Constants {
  /// f_x is alpha-strongly convex.
  std::optional<double> alpha = {};
  /// The gradient of f_x at any one y is beta-Lipschitz in x: how much a decision changes its loss.
  std::optional<double> beta = {};
  /// The gradient of f_x is gamma-Lipschitz in y.
  std::optional<double> gamma = {};
  /// F is mu-strongly monotone. This is at least alpha - beta.
  std::optional<double> mu = {};
  Monotone monotone = Monotone::unknown;

  /// Refuses constants that no problem can have, and fills in what the others imply.
  [[nodiscard]] Constants completed() const;

  /// A Lipschitz constant of F.
  [[nodiscard]] std::optional<double> lipschitz() const {
    return beta && gamma ? std::optional(*beta + *gamma) : std::nullopt;
  }
};

/// Which of a loss's answers are exact. It estimates a value or a gradient from the other.
struct Offers {
  bool value = true;
  bool gradient = true;
  bool best_response = false;

  /// Whether a loss can be minimised.
  [[nodiscard]] bool whole() const { return best_response || (value && gradient); }
};

/// What is known about a problem before it is queried.
struct Traits {
  Offers offers = {};
  /// The loss depends on the decision alone. A problem that drifts has regret, but no equilibrium.
  bool stationary = true;
  /// Those that are at hand; `Problem::constants` may know more.
  Constants constants = {};
  /// An equilibrium, if one is known.
  Vector equilibrium = {};
  /// A bound on the `scale` of the problem's certificates.
  double scale = 1;
  /// How much the rounding of the problem's data may add to a gap.
  double data_error = 0;
};

/// A bifunction f_x(y) on a set: the loss of deciding y in the world that x creates. An equilibrium
/// is an x that minimises f_x. Problems are immutable.
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual const SetPtr& set() const = 0;
  [[nodiscard]] virtual Traits traits() const = 0;
  /// All that is known, which may take work to find.
  [[nodiscard]] virtual Constants constants() const { return traits().constants; }

  /// The loss must not outlive the problem.
  [[nodiscard]] virtual std::unique_ptr<Loss> make_loss() const = 0;

  /// Measures a point of the set with one query: the gap if the loss knows a best response, else a
  /// bound on the gap if the set is bounded, else the residual. With values alone, the gap can only
  /// be estimated.
  [[nodiscard]] virtual Certificate certify(In x) const;

  /// A `Digest` of the problem's data, by which a checkpoint tells it from others. A problem given
  /// by functions has none, and is told by its certificates.
  [[nodiscard]] virtual std::uint64_t fingerprint() const { return 0; }
};

using ProblemPtr = std::shared_ptr<const Problem>;

}  // namespace poise
