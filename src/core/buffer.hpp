#pragma once

#include <cstdlib>
#include <memory>

#include "poise/core/types.hpp"

namespace poise {

/// Uninitialised memory, aligned to a cache line, to be released by `std::free`. A large block
/// asks for huge pages: first touching small ones can cost more than the arithmetic done on them.
void* allocate_aligned(Index bytes);

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

template <class T>
using Buffer = std::unique_ptr<T, Free>;

template <class T>
Buffer<T> make_buffer(Index count) {
  return Buffer<T>(static_cast<T*>(allocate_aligned(count * sizeof(T))));
}

}  // namespace poise
