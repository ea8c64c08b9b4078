// The sets and mirrors that the law suites run on.
#pragma once

#include "poise/geometry/ball.hpp"
#include "poise/geometry/box.hpp"
#include "poise/geometry/potential.hpp"
#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"
#include "poise/geometry/treeplex.hpp"
#include "support.hpp"

namespace poise::test {

inline SetPtr simplex(Index n, double total = 1) { return std::make_shared<Simplex>(n, total); }
inline SetPtr ball(Index n) { return std::make_shared<Ball>(n); }
inline SetPtr box(Vector lower, Vector upper) {
  return std::make_shared<Box>(std::move(lower), std::move(upper));
}
inline SetPtr product(const std::vector<SetPtr>& sets) { return std::make_shared<Product>(sets); }
inline TreeplexPtr treeplex(const std::vector<Treeplex::Fork>& forks) {
  return std::make_shared<Treeplex>(forks);
}

inline TreeplexPtr random_treeplex(Index forks, Random& random) {
  std::vector<Treeplex::Fork> all;
  for (Index dim = 1; all.size() < forks; dim += all.back().actions) {
    all.push_back({random.below(dim), 1 + random.below(4)});
  }
  return treeplex(all);
}

inline std::vector<SetPtr> example_sets() {
  return {
      box({-1, 2, 0}, {1, 2, 5}),
      box({-infinity, 0, -infinity}, {infinity, infinity, -3}),
      std::make_shared<Ball>(3, 2, Vector{1, -1, 0}),
      simplex(1),
      simplex(5),
      simplex(37, 4),
      product({simplex(3), ball(2), box({0}, {1})}),
      treeplex({}),
      treeplex({{0, 2}, {0, 3}, {1, 2}, {1, 1}, {4, 4}, {7, 2}}),
  };
}

struct Geometry {
  SetPtr set;
  RegularizerPtr mirror;
};

inline std::vector<Geometry> example_geometries() {
  std::vector<Geometry> all;
  for (const SetPtr& set : example_sets()) all.push_back({set, std::make_shared<Euclidean>()});
  for (const SetPtr& set : {simplex(6), product({simplex(2, 3), product({simplex(9)})})}) {
    all.push_back({set, std::make_shared<Entropy>()});
    for (const double q : {0.0, 0.5, 0.8}) all.push_back({set, std::make_shared<Tsallis>(q)});
  }
  return all;
}

inline Vector random_point(const Set& set, Random& random) {
  return nearest_point(set, random.vector(set.dim(), 3));
}

}  // namespace poise::test
