#include "core/cholesky_factor.hpp"
#include "core/simd_runs.hpp"

namespace poise::POISE_ISA {
namespace {

void eliminate(double* upper, Index stride, Index i) {
  in_runs(i / 4 * 4, stride, [=]<Index N>(Index start) {
    Packs<N> total = load<N>(upper + i * stride + start);
    for (const double* above = upper; above != upper + i * stride; above += stride) {
      total = add_times(total, -above[i], load<N>(above + start));
    }
    store(upper + i * stride + start, total);
  });
}

}  // namespace
}  // namespace poise::POISE_ISA

const poise::CholeskyKernels poise::CholeskyKernels::POISE_ISA{poise::POISE_ISA::eliminate};
