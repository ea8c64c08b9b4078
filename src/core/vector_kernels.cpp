#include "core/fetch_ahead.hpp"
#include "core/simd.hpp"
#include "core/vectors.hpp"

namespace poise::POISE_ISA {
namespace {

double dot(In a, In b) {
  return sum_over(a.size(), [=](auto at) { return at.load(a.data()) * at.load(b.data()); });
}

double sum(In a) {
  return sum_over(a.size(), [=](auto at) { return at.load(a.data()); });
}

double squared_distance(In a, In b) {
  return sum_over(a.size(), [=](auto at) {
    const Doubles difference = at.load(a.data()) - at.load(b.data());
    return difference * difference;
  });
}

void add_scaled(In a, double factor, In b, Out out) {
  sweep(a.size(), [=](auto at) {
    fetch_ahead(b.data() + at.start);
    at.store(out.data(), at.load(a.data()) + factor * at.load(b.data()));
  });
}

void scale(double factor, In a, Out out) {
  sweep(a.size(), [=](auto at) { at.store(out.data(), factor * at.load(a.data())); });
}

Survey survey(In a) {
  if (a.empty()) return {};
  Doubles least = splat(infinity);
  Doubles most = -least;
  Bits zeros{};
  Bits not_finite{};
  const double padding = a[0];
  sweep(a.size(), [&](auto at) {
    const Doubles value = at.load(a.data(), padding);
    least = min(least, value);
    most = max(most, value);
    zeros -= at.load(a.data(), 1) == 0;
    not_finite |= value * 0 != 0;
  });
  return {min_of(least), max_of(most), a.size() - static_cast<Index>(sum_of(zeros)),
          sum_of(not_finite) == 0};
}

constexpr VectorKernels table{dot, sum, squared_distance, add_scaled, scale, survey};

}  // namespace
}  // namespace poise::POISE_ISA

const poise::VectorKernels poise::VectorKernels::POISE_ISA = poise::POISE_ISA::table;
