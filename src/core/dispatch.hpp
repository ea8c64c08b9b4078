// Picks, at run time, the build of a kernel file that suits the processor.
//
// A kernel table is a struct of function pointers with two static instances, `baseline` and
// `avx2`. Its `*_kernels.cpp` file is compiled once for each and defines `Table::POISE_ISA`.
#pragma once

namespace poise {

bool use_avx2();

template <class Table>
const Table& kernels() {
#ifdef POISE_HAS_AVX2
  static const Table& chosen = use_avx2() ? Table::avx2 : Table::baseline;
  return chosen;
#else
  return Table::baseline;
#endif
}

}  // namespace poise
