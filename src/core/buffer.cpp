#include "core/buffer.hpp"

#include <sys/mman.h>

#include <new>

namespace poise {

void* allocate_aligned(Index bytes) {
  constexpr Index cache_line = 64;
  constexpr Index huge_page = Index{2} << 20U;
  const Index alignment = bytes >= huge_page ? huge_page : cache_line;
  const Index rounded = (bytes / alignment + 1) * alignment;
  void* const memory = std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(memory, rounded, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace poise
