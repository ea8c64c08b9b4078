#include "core/buffer.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstdint>
#include <new>

namespace poise {

void* allocate_aligned(Index bytes) {
  constexpr Index cache_line = 64;
  void* const memory = std::aligned_alloc(cache_line, (bytes / cache_line + 1) * cache_line);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Aligning to a huge page instead would leave holes that the allocator never fills.
  constexpr Index page = 4096;
  if (bytes >= Index{2} << 20U) {
    const Index offset = std::bit_cast<std::uintptr_t>(memory) % page;
    madvise(static_cast<char*>(memory) - offset, bytes + offset, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

}  // namespace poise
