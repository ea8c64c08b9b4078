#pragma once

#include <deque>

#include "poise/core/types.hpp"

namespace poise {

/// The latest refits of a run. One that was jolted leaves no trace in the answer, which the others
/// find all the same. But it does not fit in with them, and making it again proves the noise.
class RefitRecord final {
 public:
  struct Entry {
    Vector x;
    Vector refit;
    Index repeats = 0;
  };
  struct Suspect {
    Entry* entry = nullptr;
    /// How far the refit lies from what the others predict: the largest jolt that it could hold.
    double misfit = 0;
    /// The same, in units of what the bend of a smooth map explains.
    double surprise = 0;

    /// It was made again and agreed, so both figures count for less, now and in later lists.
    void note_repeat();
  };

  void add(In x, In refit);

  /// Every refit but those at `center`, whose own is `fitted`. Errors below `tolerance` are no
  /// surprise. The suspects are valid until the next `add`.
  [[nodiscard]] std::vector<Suspect> suspects(In center, In fitted, double tolerance);

 private:
  std::deque<Entry> entries_;
};

}  // namespace poise
