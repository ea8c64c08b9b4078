#pragma once

#include <numeric>

#include "traffic/numbering.hpp"

namespace poise {

using Slots = std::span<const Slot>;

/// Many lists in one array: list k is `items` from `first[k]` up to `first[k + 1]`.
struct SlotLists {
  std::vector<Slot> first{0};
  std::vector<Slot> items;

  /// `each(put)` calls `put(list, item)` for every item, and is itself called twice.
  template <class Each>
  static SlotLists grouped(Index lists, const Each& each) {
    SlotLists all{std::vector<Slot>(lists + 2), {}};
    each([&](Slot list, Slot /*item*/) { ++all.first[list + 2]; });
    std::partial_sum(all.first.begin(), all.first.end(), all.first.begin());
    all.items.resize(all.first.back());
    each([&](Slot list, Slot item) { all.items[all.first[list + 1]++] = item; });
    all.first.pop_back();
    return all;
  }

  [[nodiscard]] Slot size() const { return to_slot(first.size() - 1); }
  Slots operator[](Index list) const {
    return {items.data() + first[list], items.data() + first[list + 1]};
  }

  /// Makes a list of the items added since the last one.
  void end_list() { first.push_back(to_slot(items.size())); }

  void clear() {
    first.resize(1);
    items.clear();
  }
};

}  // namespace poise
