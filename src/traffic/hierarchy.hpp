#pragma once

#include "traffic/slot_lists.hpp"

namespace poise {

/// The nodes at the two ends of a link.
struct LinkEnds {
  Slot tail;
  Slot head;
};

/// The part of a search for cheapest routes that does not depend on costs: a customisable
/// contraction hierarchy (Dibbelt, Strasser and Wagner, 2016).
///
/// Vertices are taken out one by one, from the lowest, and each time the neighbours that remain are
/// joined by edges. Whatever the costs, some cheapest route between any two vertices then first
/// climbs and afterwards descends, so a search is two sweeps in a fixed order, with no queue.
///
/// A vertex with too many neighbours stays, with all above it, in a core that is swept until
/// nothing changes. That bounds time and memory on a graph that is nothing like a road map.
///
/// A node that cannot be crossed is two vertices, a source and a sink, below all the others.
struct Hierarchy {
  Hierarchy() = default;
  /// `widest` is the most neighbours outside the core.
  Hierarchy(std::span<const LinkEnds> links, const std::vector<bool>& no_through, Index widest);

  [[nodiscard]] Index edges() const { return up.items.size(); }

  /// The vertices at which routes leave each node, and reach it.
  std::vector<Slot> source;
  std::vector<Slot> sink;
  /// The node that each vertex stands for.
  std::vector<Slot> nodes;
  /// The number of vertices that stand for nodes that cannot be crossed.
  Slot terminals = 0;
  /// Each vertex's higher neighbours, in order. An edge is a position in `up.items`.
  SlotLists up;
  /// Edge e has two arcs: 2e climbs and 2e + 1 descends. This is its lower vertex.
  std::vector<Slot> lower;
  /// For each vertex, the edges to its lower neighbours that were taken out.
  SlotLists below;
  /// The arc of each link; none for a link from a node to itself.
  std::vector<Slot> arc_of_link;
  /// In rising order.
  std::vector<Slot> core;
  /// The vertices outside the core that a search descends to, in rising order.
  std::vector<Slot> descent;
  /// Pricing takes the vertices in stretches of a hundredth of a second or two, which end here.
  std::vector<Slot> pricing_stops;
  /// About how many edges a search visits.
  Index search_work = 0;
};

}  // namespace poise
