#include "games/rough_kernels.hpp"

#include <array>

#include "core/eigen.hpp"
#include "core/simd.hpp"

namespace poise::POISE_ISA {
namespace {

void narrow_line(In line, double shift, double factor, float* out) {
  const Doubles limit = splat(rough_limit);
  sweep(line.size(), [=](auto at) {
    const Doubles value = max(min((at.load(line.data()) - shift) * factor, limit), -limit);
    at.store(out, narrow(abs(value) < 1.0 / rough_limit ? Doubles{} : value));
  });
}

void transpose(Block<const float> a, Block<float> out) {
  // Eigen transposes a matrix of exactly one pack a side in registers.
  constexpr Index side = lanes<Floats>;
  using Tile = Eigen::Matrix<float, side, side>;
  using Stride = Eigen::OuterStride<>;
  const Index whole_rows = a.rows / side * side;
  const Index whole_columns = a.columns / side * side;
  for (Index j = 0; j < whole_columns; j += side) {
    for (Index i = 0; i < whole_rows; i += side) {
      Tile tile = Eigen::Map<const Tile, 0, Stride>(a.row(i) + j, Stride(to_eigen(a.stride)));
      tile.transposeInPlace();
      Eigen::Map<Tile, 0, Stride>(out.row(j) + i, Stride(to_eigen(out.stride))) = tile;
    }
  }
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = i < whole_rows ? whole_columns : 0; j < a.columns; ++j) {
      out.row(j)[i] = a.row(i)[j];
    }
  }
}

float largest_in(std::span<const float> line) { return largest<Floats>(line.data(), line.size()); }

Moments moments(std::span<const float> line, const float* offsets, const float* weights) {
  const auto value = [=](auto at) {
    return at.template load<Floats>(line.data()) - at.template load<Floats>(offsets);
  };
  const auto mean_of = [=](auto term) {
    return sum_over<Floats>(line.size(),
                            [=](auto at) { return term(at) * at.template load<Floats>(weights); });
  };
  const float mean = mean_of(value);
  return {mean, mean_of([=](auto at) { return (value(at) - mean) * (value(at) - mean); })};
}

template <Index count>
void add_lines(Block<const float> a, const std::uint32_t* used, const float* v, float* out) {
  std::array<const float*, count> lines{};
  std::array<Floats, count> weights{};
  for (Index k = 0; k < count; ++k) {
    lines[k] = a.row(used[k]);
    weights[k] = splat<Floats>(v[used[k]]);
  }
  sweep<Floats>(a.columns, [=](auto at) {
    auto total = at.template load<Floats>(out);
    for (Index k = 0; k < count; ++k) total += weights[k] * at.template load<Floats>(lines[k]);
    at.store(out, total);
  });
}

void combine(Block<const float> a, std::span<const std::uint32_t> used, const float* v,
             float* out) {
  std::memset(out, 0, a.columns * sizeof(float));
  Index done = 0;
  for (; done + 8 <= used.size(); done += 8) add_lines<8>(a, &used[done], v, out);
  for (; done < used.size(); ++done) add_lines<1>(a, &used[done], v, out);
}

void multiply_slice(const float* values, const std::int32_t* indices, Index depth, const float* v,
                    float* out) {
  for (Index lane = 0; lane < slice_width; lane += lanes<Floats>) {
    Floats total{};
    for (Index start = lane; start < depth * slice_width; start += slice_width) {
      Floats picked{};
      for (Index k = 0; k < lanes<Floats>; ++k) picked[k] = v[indices[start + k]];
      total += Whole{start}.load<Floats>(values) * picked;
    }
    Whole{lane}.store(out, total);
  }
}

constexpr RoughKernels table{narrow_line, transpose, largest_in, moments, combine, multiply_slice};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::RoughKernels poise::RoughKernels::POISE_ISA = poise::POISE_ISA::table;
