#pragma once

#include "traffic/hierarchy.hpp"
#include "traffic/search_kernels.hpp"

namespace poise {

/// What the arcs of a hierarchy cost at given costs of the links.
class Shortcuts final {
 public:
  /// The hierarchy must outlive this.
  explicit Shortcuts(const Hierarchy& hierarchy) : hierarchy_(hierarchy) {}

  /// No cost may be negative. On a large network this heeds interrupts.
  void price(In link_costs);
  /// Frees the prices.
  void clear() { cost_ = Vector(); }

 private:
  friend class RouteSearch;

  const Hierarchy& hierarchy_;
  Vector cost_;
};

/// The cost of the cheapest route from one origin to each vertex; infinite if there is none.
struct Distances {
  double operator()(Slot vertex) const { return all[vertex].lane[lane]; }

  const PerOrigin* all = nullptr;
  Index lane = 0;
};

/// Finds the cost of the cheapest routes from a batch of origins to every vertex. Use one for each
/// thread.
class RouteSearch final {
 public:
  /// The shortcuts must outlive this.
  explicit RouteSearch(const Shortcuts& shortcuts);

  /// The k-th origin, of at most `batch_size`, gets lane k.
  void run(Slots origins);

  [[nodiscard]] Distances from(Index lane) const { return {distance_.data(), lane}; }

  /// Which of the `links` into a vertex, from these `tails`, ends each origin's cheapest route.
  [[nodiscard]] Choices cheapest(Slot vertex, Slots tails, Slots links, In link_costs) const;

 private:
  void reach_from(Slot vertex);

  const Hierarchy& hierarchy_;
  const Shortcuts& shortcuts_;
  std::vector<PerOrigin> distance_;
  std::vector<std::uint8_t> reached_;
  std::vector<Slot> ascent_;
};

}  // namespace poise
