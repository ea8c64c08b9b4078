// Threads for a kernel's passes over a long vector.
#pragma once

#include "poise/core/types.hpp"

namespace poise {

/// A pass over blocks, in a form that code outside a kernel can call.
struct BlockPass {
  void (*run)(const void* context, Range blocks);
  const void* context;
};

/// Runs `pass` on all of `blocks`, on up to `threads` threads. `work` is as in `parallel_split`.
void share_out(BlockPass pass, Index blocks, Index work, int threads);

/// The same for `visit(k)` on each block k.
template <class Visit>
void share_out(Index blocks, Index work, int threads, const Visit& visit) {
  const auto run = [](const void* context, Range some) {
    for (Index k = some.start; k < some.start + some.size; ++k) {
      (*static_cast<const Visit*>(context))(k);
    }
  };
  share_out({run, &visit}, blocks, work, threads);
}

}  // namespace poise
