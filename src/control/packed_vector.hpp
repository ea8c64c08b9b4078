#pragma once

#include <new>

#include "poise/core/types.hpp"

namespace poise {

template <class T>
struct OnCacheLines {
  using value_type = T;  // NOLINT(readability-identifier-naming)
  static constexpr std::align_val_t line{64};

  T* allocate(Index count) { return static_cast<T*>(::operator new(count * sizeof(T), line)); }
  void deallocate(T* memory, Index /*count*/) { ::operator delete(memory, line); }
  bool operator==(const OnCacheLines&) const = default;
};

/// For padded rows. No pack of them straddles two cache lines, which would slow its stores.
using PackedVector = std::vector<double, OnCacheLines<double>>;

}  // namespace poise
