#include "geometry/share_out.hpp"

#include "core/parallel.hpp"

namespace poise {

void share_out(BlockPass pass, Index blocks, Index work, int threads) {
  parallel_split(blocks, work, threads, [&](Range some) { pass.run(pass.context, some); });
}

}  // namespace poise
