#include "poise/analysis/built_in.hpp"

#include <array>
#include <cmath>

#include "poise/geometry/ball.hpp"
#include "poise/problems/quadratic.hpp"

namespace poise {
namespace {

struct BuiltIn {
  std::string_view name;
  double turn;
  bool drifts;
};

constexpr std::array<BuiltIn, 4> problems{{{"contraction", 0.5, false},
                                           {"rotation", 1, false},
                                           {"expansion", 3, false},
                                           {"drift", 0.25, true}}};

// The angle grows as sqrt(n), and so does the budget.
void circling(Index round, Out shift) {
  const double angle = std::sqrt(static_cast<double>(round));
  shift[0] = -std::cos(angle) / 2;
  shift[1] = -std::sin(angle) / 2;
}

}  // namespace

std::vector<std::string_view> built_in_problems() {
  std::vector<std::string_view> names;
  names.reserve(problems.size());
  for (const BuiltIn& problem : problems) names.push_back(problem.name);
  return names;
}

std::optional<Example> built_in_problem(std::string_view name) {
  for (const auto& [known, turn, drifts] : problems) {
    if (known != name) continue;
    QuadraticTerms terms{scaled_identity(2), Matrix{{0, turn}, {-turn, 0}}};
    if (drifts) terms.drift = circling;
    return Example{std::make_shared<Quadratic>(std::make_shared<Ball>(2), std::move(terms)),
                   {1, 0}};
  }
  return std::nullopt;
}

}  // namespace poise
