#pragma once

#include "poise/traffic/routes.hpp"

namespace poise {

/// Fetches the next bush while a loop works on this one. A large network's bushes outgrow the
/// caches, and the loops that touch one first are too quick to hide the wait for memory.
class Lookahead final {
 public:
  /// The bush must not be empty.
  explicit Lookahead(const Bush& next)
      : links_(next.links.data()), flows_(next.flows.data()), last_(next.links.size() - 1) {}

  /// Call it with each position in this bush.
  void fetch(Index position) const {
    if (position % 8 != 0) return;
    __builtin_prefetch(links_ + std::min(position, last_), 0, 2);
    __builtin_prefetch(flows_ + std::min(position, last_), 0, 2);
  }

 private:
  const std::uint32_t* links_;
  const double* flows_;
  Index last_;
};

}  // namespace poise
