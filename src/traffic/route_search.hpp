#pragma once

#include "traffic/hierarchy.hpp"
#include "traffic/search_kernels.hpp"

namespace poise {

/// What the arcs of a hierarchy cost, and which links they stand for, at given costs of the links.
class Shortcuts final {
 public:
  /// The hierarchy must outlive this.
  explicit Shortcuts(const Hierarchy& hierarchy) : hierarchy_(hierarchy) {}

  /// No cost may be negative.
  void price(In link_costs);

  /// Adds the links of `arc` to `links`, in order. `stack` is scratch memory.
  void unpack(Slot arc, std::vector<Slot>& links, std::vector<Slot>& stack) const;

  /// Moves the flows on arcs to their links.
  void unload(Out arc_flows, Out link_flows) const;

 private:
  friend class RouteSearch;

  /// The two arcs that make up one which is not a link.
  [[nodiscard]] std::pair<Slot, Slot> halves(Slot arc) const;

  const Hierarchy& hierarchy_;
  Vector cost_;
  std::vector<std::int64_t> way_;  // -1 less a link, or see `SearchKernels::shorten`
  Index pricings_ = 0;
};

/// Finds the cheapest routes from a batch of origins to all zones. Use one for each thread.
class RouteSearch final {
 public:
  /// The shortcuts must outlive this.
  explicit RouteSearch(const Shortcuts& shortcuts);

  /// The k-th origin, of at most `batch_size`, gets lane k.
  void run(Slots origins);

  /// Infinite if there is no route.
  [[nodiscard]] double distance(Index lane, Slot zone) const {
    return distance_[hierarchy_.sink[zone]].lane[lane];
  }

  /// Calls `visit(arc)` along the cheapest route, from its end back to its start.
  template <class Visit>
  void trace(Index lane, Slot zone, const Visit& visit) const {
    for (Slot vertex = hierarchy_.sink[zone]; vertex != sources_[lane];) {
      const auto arc = static_cast<Slot>(arc_[vertex].lane[lane]);
      visit(arc);
      vertex = hierarchy_.tails[arc];
    }
  }

  /// The links of the cheapest route, until the next call. It may hold a loop that costs nothing.
  std::span<Slot> route(Index lane, Slot zone);

 private:
  struct Unpacked {
    Slot start = 0;
    Slot size = 0;
  };

  void reach_from(Slot vertex);
  Unpacked unpacked(Slot arc);

  const Hierarchy& hierarchy_;
  const Shortcuts& shortcuts_;
  std::array<Slot, batch_size> sources_{};
  std::vector<PerOrigin<double>> distance_;
  std::vector<PerOrigin<std::int64_t>> arc_;
  std::vector<std::uint8_t> reached_;
  std::vector<Slot> ascent_;

  // The same few arcs make up most routes, so each is unpacked once for each pricing.
  Index pricings_ = 0;
  std::vector<Unpacked> unpacked_;
  std::vector<Slot> unpacked_links_;
  std::vector<Slot> stack_;
  std::vector<Unpacked> pieces_;
  std::vector<Slot> route_;
};

}  // namespace poise
