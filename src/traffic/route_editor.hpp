#pragma once

#include "poise/traffic/routes.hpp"
#include "traffic/forks.hpp"
#include "traffic/hierarchy.hpp"

namespace poise {

/// Where the routes of one pair pass through a fork.
struct Passage {
  /// The pair's first route, and the links of it that the fork's branches can replace.
  Slot route = 0;
  Slot start = 0;
  Slot end = 0;
  Forks::Place place = {};
};

/// Takes the routes of a pair apart into forks, and puts them together again. Use one for each
/// thread.
class RouteEditor final {
 public:
  /// The links must outlive this.
  RouteEditor(std::span<const LinkEnds> links, Index nodes);

  /// Drops whatever lies between two visits to a node, and returns what is left.
  std::span<Slot> without_loops(std::span<Slot> route);

  /// Cuts the `routes` of a pair, which have no loops, at the nodes that they all visit. Each piece
  /// in which they differ joins `forks`, and gets a passage on behalf of `first_route`.
  void split(std::span<const Branch> routes, double demand, Slot first_route, Forks& forks,
             std::vector<Passage>& passages);

  /// Replaces the routes of a pair by those that the `allotment` gives it, and adds them to `into`.
  /// Their links are put in `added()`, as if that followed `from.links`. Returns false if a loop
  /// had to be dropped, so that the link flows are not quite those of the forks.
  bool splice(const RoutesFrom& from, std::span<const Route> old, double demand,
              std::span<const Passage> passages, const Forks& forks, const Allotment& allotment,
              std::vector<Route>& into);

  std::vector<Slot>& added() { return added_; }

 private:
  /// A passage's shares, and the flow left in the first that is not used up.
  struct Cursor {
    Index share;
    Index last;
    double left;
  };

  /// Each calls `found(start, end)` with the `branches_` that can replace those links of the first
  /// route. All the routes share their first `head` links, and their last `tail`.
  template <class Found>
  void split_two(const Branch& first, const Branch& second, Index head, Index tail,
                 const Found& found);
  template <class Found>
  void split_many(std::span<const Branch> routes, Index head, Index tail, const Found& found);
  std::uint64_t mark_heads(Slots links);
  void find_meetings(std::span<const Branch> routes, Index head, Index tail);
  double next_flow(double unassigned);
  void keep(const RoutesFrom& from, std::span<const Route> old, Slots links, double flow,
            std::vector<Route>& into);

  std::span<const LinkEnds> links_;
  // A node is marked while its entry is above `floor_`, so that marks need no clearing.
  std::vector<std::uint64_t> marks_;
  std::uint64_t floor_ = 0;
  std::vector<Slot> meetings_;
  std::vector<Slot> visits_;
  std::vector<Slot> cuts_;
  std::vector<Branch> branches_;
  std::vector<Allotment::Share> shares_;
  std::vector<Cursor> cursors_;
  std::vector<Slot> route_;
  std::vector<Slot> added_;
};

}  // namespace poise
