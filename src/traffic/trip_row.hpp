#pragma once

#include <bit>
#include <utility>

#include "traffic/numbering.hpp"

namespace poise {

/// Adds up one origin's trips by their places in some order of the zones, with no need to sort.
class TripRow final {
 public:
  explicit TripRow(Index zones) : trips_(zones), filled_(zones / 64 + 1) {}

  void add(Slot place, double trips) {
    trips_[place] += trips;
    filled_[place / 64] |= std::uint64_t{1} << (place % 64);
  }

  /// Calls `take(place, trips)` in order, and leaves the row empty.
  template <class Take>
  void drain(const Take& take) {
    for (Index word = 0; word < filled_.size(); ++word) {
      for (std::uint64_t bits = std::exchange(filled_[word], 0); bits != 0; bits &= bits - 1) {
        const Index place = 64 * word + static_cast<Index>(std::countr_zero(bits));
        take(place, std::exchange(trips_[place], 0));
      }
    }
  }

 private:
  Vector trips_;
  std::vector<std::uint64_t> filled_;
};

}  // namespace poise
