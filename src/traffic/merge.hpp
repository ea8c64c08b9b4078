#pragma once

#include "traffic/numbering.hpp"

namespace poise {

/// What rounding may leave of a flow when its parts are taken away.
inline double crumb_of(double flow) { return 32 * epsilon * flow; }

/// Traces `amount` back through a node that the links of a bush from `first` to `last` lead into.
/// Each takes what it has `left` of its `flows`, until all is taken, and gets a call
/// `take(position, part)`. The last, which has the most flow, bears the rounding.
template <class Take>
void draw_from_merge(In flows, Out left, Slot first, Slot last, double amount, const Take& take) {
  for (Slot k = first; k < last; ++k) {
    if (left[k] == 0) continue;
    const double crumb = crumb_of(flows[k]);
    const double part = amount <= left[k] + crumb ? amount : left[k];
    left[k] = left[k] - part > crumb ? left[k] - part : 0;
    take(k, part);
    if (part == amount) return;
    amount -= part;
  }
  left[last] -= amount;
  take(last, amount);
}

}  // namespace poise
