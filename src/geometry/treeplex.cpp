#include "poise/geometry/treeplex.hpp"

#include <cmath>
#include <numeric>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {

Treeplex::Treeplex(std::span<const Fork> forks) : starts_{1} {
  parents_.reserve(forks.size());
  starts_.reserve(forks.size() + 1);
  for (const auto& [parent, actions] : forks) {
    const Index start = starts_.back();
    if (parent >= start) {
      refuse("Treeplex's fork ", parents_.size(), " has parent ", parent,
             "; it must be 0 or an action of an earlier fork, so below ", start);
    }
    if (actions == 0 || actions > INT32_MAX - start) {
      refuse("Treeplex's fork ", parents_.size(), " has ", actions,
             " actions; each needs at least one, and all together at most ", INT32_MAX - 1);
    }
    parents_.push_back(static_cast<std::uint32_t>(parent));
    starts_.push_back(static_cast<std::uint32_t>(start + actions));
  }
  diameter_ = measure_diameter();
}

// Two pure plans that share a sequence either part at a fork below it or agree there too.
double Treeplex::measure_diameter() const {
  std::vector<std::uint32_t> longest(dim(), 1);  // the most ones from a sequence down
  std::vector<std::uint32_t> apart(dim());       // the most differences below it
  for (Index fork = forks(); fork-- > 0;) {
    std::uint32_t first = 0;
    std::uint32_t differences = 0;
    for (Index j = starts_[fork]; j < starts_[fork + 1]; ++j) {
      differences = std::max({differences, apart[j], first > 0 ? first + longest[j] : 0});
      first = std::max(first, longest[j]);
    }
    longest[parents_[fork]] += first;
    apart[parents_[fork]] += differences;
  }
  return std::sqrt(apart[0]);
}

SetPtr Treeplex::behaviours() const {
  std::vector<SetPtr> simplices{std::make_shared<Simplex>(1)};
  simplices.reserve(forks() + 1);
  for (Index fork = 0; fork < forks(); ++fork) {
    const Index size = actions(fork).size;
    simplices.push_back(size == simplices.back()->dim() ? simplices.back()
                                                        : std::make_shared<Simplex>(size));
  }
  return std::make_shared<Product>(simplices);
}

void Treeplex::to_plan(In behaviour, Out plan) const {
  plan[0] = 1;
  for (Index fork = 0, j = 1; fork < forks(); ++fork) {
    const double reach = plan[parents_[fork]];
    for (const Index end = starts_[fork + 1]; j < end; ++j) plan[j] = reach * behaviour[j];
  }
}

void Treeplex::to_behaviour(In plan, Out behaviour) const {
  behaviour[0] = 1;
  for (Index fork = 0; fork < forks(); ++fork) {
    const Out mix = actions(fork).of(behaviour);
    double total = 0;
    for (Index a = 0; a < mix.size(); ++a) total += mix[a] = std::max(plan[starts_[fork] + a], 0.0);
    for (double& share : mix)
      share = total > 0 ? share / total : 1 / static_cast<double>(mix.size());
  }
}

void Treeplex::add_expected(In behaviour, Out losses) const {
  for (Index fork = forks(), j = dim(); fork-- > 0;) {
    double expected = 0;
    for (const Index start = starts_[fork]; j > start; --j) {
      expected += behaviour[j - 1] * losses[j - 1];
    }
    losses[parents_[fork]] += expected;
  }
}

double Treeplex::add_least(Out losses) const {
  for (Index fork = forks(), j = dim(); fork-- > 0;) {
    double least = infinity;
    for (const Index start = starts_[fork]; j > start; --j) least = std::min(least, losses[j - 1]);
    losses[parents_[fork]] += least;
  }
  return losses[0];
}

double Treeplex::violation(In x) const {
  double worst = std::max(std::abs(x[0] - 1), -survey(x).least);
  for (Index fork = 0; fork < forks(); ++fork) {
    const In shares = actions(fork).of(x);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    worst = std::max(worst, std::abs(total - x[parents_[fork]]));
  }
  return worst;
}

std::optional<double> Treeplex::linear_min(In g, Out y) const {
  if (!all_finite(g)) return std::nullopt;
  copy(g, y);
  const double least = add_least(y);
  y[0] = 1;
  for (Index fork = 0; fork < forks(); ++fork) {
    const Out shares = actions(fork).of(y);
    const auto best = std::min_element(shares.begin(), shares.end());
    fill(shares, 0);
    *best = y[parents_[fork]];
  }
  return least;
}

Vector Treeplex::center() const {
  Vector middle(dim());
  to_behaviour(middle, middle);
  to_plan(middle, middle);
  return middle;
}

}  // namespace poise
