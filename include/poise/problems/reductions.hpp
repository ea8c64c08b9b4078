// Other kinds of problem as bifunctions with the same solutions (Cheng et al., Theorem 1 and
// Appendix C). An equilibrium problem needs no reduction: its Phi is a `Bifunction`'s value.
#pragma once

#include "poise/problems/bifunction.hpp"

namespace poise {

/// Writes its image of x.
using Map = std::function<void(In x, Out image)>;

/// A function with its gradient. Either may be left out, and is then estimated.
struct Function {
  std::function<double(In x)> value = {};
  Map gradient = {};
};

/// What is known about an operator F.
struct OperatorConstants {
  std::optional<double> lipschitz = {};
  /// F is mu-strongly monotone; 0 says that it is monotone.
  std::optional<double> mu = {};
};

/// Find x with <F(x), y - x> >= 0 for all y in the set: f_x(y) = <F(x), y>.
Bifunction variational_inequality(const SetPtr& over, Map operator_f, OperatorConstants known = {});

/// The same with a convex penalty h: f_x(y) = <F(x), y> + h(y).
Bifunction mixed_variational_inequality(const SetPtr& over, Map operator_f, const Function& penalty,
                                        OperatorConstants known = {});

/// Find x = T(x), for a T from the set to itself: f_x(y) = |y - T(x)|^2 / 2, the construction that
/// makes Brouwer's problem one of regret.
Bifunction fixed_point_problem(const SetPtr& over, Map map, std::optional<double> lipschitz = {});

/// Minimise a convex h: f_x(y) = h(y). `alpha` and `gamma` bound its curvature.
Bifunction minimization(const SetPtr& over, const Function& objective,
                        std::optional<double> alpha = {}, std::optional<double> gamma = {});

/// A payoff phi(u, v), convex in u and concave in v, with its gradients in each.
struct Payoff {
  std::function<double(In u, In v)> value = {};
  std::function<void(In u, In v, Out g)> gradient_u = {};
  std::function<void(In u, In v, Out g)> gradient_v = {};
};

/// Find a saddle point of min_u max_v phi. A decision is x = (u, v), and
/// f_x(u', v') = phi(u', v) - phi(u, v').
Bifunction saddle_point(const SetPtr& minimizer, const SetPtr& maximizer, const Payoff& payoff);

}  // namespace poise
