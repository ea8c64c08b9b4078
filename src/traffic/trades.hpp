#pragma once

#include <array>

#include "traffic/branch_loads.hpp"

namespace poise {

/// The ways to move flow among the branches that are in use, with the costs taken as linear.
class Trades final {
 public:
  /// Moves flow to a `branch` from the `pivot`, which has the most in its fork.
  struct Trade {
    Slot branch;
    Slot pivot;
    /// What the first trip to move saves, and how fast that falls.
    double saving;
    double slope;
    /// Amounts from `least` to `most` in all trades together leave no flow negative.
    double least;
    double most;

    [[nodiscard]] double allowed(double amount) const { return std::clamp(amount, least, most); }
  };

  void list(const BranchLoads& state);

  [[nodiscard]] Index size() const { return trades_.size(); }
  const Trade& operator[](Index k) const { return trades_[k]; }
  /// The links that it takes to visit every trade.
  [[nodiscard]] Index work() const { return links_.items.size() + 8 * size(); }

  /// How much the cost of each link rises when no trade is made.
  [[nodiscard]] Vector no_rises() const { return Vector(slopes_.size()); }

  /// Adds to the `rises` those of this much of one trade.
  void suppose(Index k, double amount, Out rises) const {
    for_each_pair(k, [&](Slot gaining, Slot losing) {
      rises[gaining] += amount * slopes_[gaining];
      rises[losing] -= amount * slopes_[losing];
    });
  }

  /// How much of a trade's saving is lost to the `rises`.
  [[nodiscard]] double loss(Index k, In rises) const {
    double sum = 0;
    for_each_pair(k, [&](Slot gaining, Slot losing) { sum += rises[gaining] - rises[losing]; });
    return sum;
  }

  /// The first trade of the half that has the later links.
  [[nodiscard]] Index middle() const {
    return static_cast<Index>(std::ranges::lower_bound(links_.first, links_.items.size() / 2) -
                              links_.first.begin());
  }

  /// Writes what these amounts do to the flows of the links.
  void link_changes(In amounts, Vector& changes) const;

 private:
  template <class Visit>
  void for_each_pair(Index k, const Visit& visit) const {
    const Slots links = links_[k];
    for (Index i = 0; i < links.size(); i += 2) visit(links[i], links[i + 1]);
  }

  void add(const BranchLoads& state, const BranchLoads::Fork& fork, Trade trade);

  std::vector<Trade> trades_;
  /// In turn a link that gains flow and one that loses it, so that a trade takes only one loop. A
  /// link beyond the last, with no slope, makes up the numbers.
  SlotLists links_;
  /// For each link.
  Vector slopes_;
  /// How many of a trade's two branches use each segment.
  std::vector<std::uint32_t> users_;
};

}  // namespace poise
