// Picks, at run time, the build of a kernel file that suits the processor.
//
// A kernel table is a struct of function pointers with the static instances `baseline` and `avx2`,
// and `avx512` if it gains by that. Its `*_kernels.cpp` file is compiled once for each, as
// src/CMakeLists.txt says, and defines `Table::POISE_ISA`.
#pragma once

#include <cstdint>

namespace poise {

enum class Isa : std::uint8_t { baseline, avx2, avx512 };

Isa widest_isa();

template <class Table>
const Table& kernels() {
#ifdef POISE_X86
  static const Table& chosen = []() -> const Table& {
    if constexpr (requires { Table::avx512; }) {
      if (widest_isa() == Isa::avx512) return Table::avx512;
    }
    return widest_isa() == Isa::baseline ? Table::baseline : Table::avx2;
  }();
  return chosen;
#else
  return Table::baseline;
#endif
}

}  // namespace poise
