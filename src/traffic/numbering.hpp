#pragma once

#include <cstdint>
#include <vector>

#include "poise/core/types.hpp"

namespace poise {

/// The position of a node, link or the like. There are very many, so it is short.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = UINT32_MAX;

constexpr Slot to_slot(Index index) { return static_cast<Slot>(index); }

/// Numbers 64-bit keys 0, 1, ... in the order in which they first appear.
class Numbering final {
 public:
  [[nodiscard]] Slot size() const { return to_slot(keys_.size()); }
  [[nodiscard]] std::uint64_t key(Slot number) const { return keys_[number]; }

  /// `no_slot` if the key has not been added.
  [[nodiscard]] Slot find(std::uint64_t key) const { return table_[place(key)]; }

  Slot add(std::uint64_t key) {
    Slot& entry = table_[place(key)];
    if (entry != no_slot) return entry;
    entry = size();
    keys_.push_back(key);
    if (4 * keys_.size() > table_.size()) {
      shift_ -= 2;
      table_.assign(4 * table_.size(), no_slot);
      for (Slot number = 0; number < size(); ++number) table_[place(keys_[number])] = number;
    }
    return size() - 1;
  }

  void clear() {
    keys_.clear();
    table_.assign(table_.size(), no_slot);
  }

 private:
  [[nodiscard]] Index place(std::uint64_t key) const {
    Index at = (key * 0x9e3779b97f4a7c15U) >> shift_;
    while (table_[at] != no_slot && keys_[table_[at]] != key) at = (at + 1) & (table_.size() - 1);
    return at;
  }

  std::vector<std::uint64_t> keys_;
  std::vector<Slot> table_ = std::vector<Slot>(64, no_slot);
  unsigned shift_ = 64 - 6;
};

}  // namespace poise
