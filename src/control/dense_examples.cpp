#include "control/dense_examples.hpp"

#include "core/vectors.hpp"

namespace poise {
namespace {

constexpr Index chunk = EntropyKernels::chunk;

}  // namespace

bool DenseExamples::choose(const FeatureRows& features, std::span<const Index> rows) {
  if (4 * features.values().size() < 3 * features.rows() * features.columns()) return false;
  if (std::ranges::equal(rows, rows_)) return true;
  rows_.assign(rows.begin(), rows.end());
  features_ = features.columns();
  chunks_.assign((rows.size() + chunk - 1) / chunk * chunk * features_, 0);
  for (Index i = 0; i < rows.size(); ++i) {
    double* const column = &chunks_[i / chunk * chunk * features_ + i % chunk];
    features.for_each_entry(rows[i], [=](Index j, double value) { column[j * chunk] = value; });
  }
  return true;
}

double DenseExamples::add(In weights, const EntropySums& sums, const Poll& poll) {
  room_.resize((3 + EntropyKernels::batch + sums.actions + sums.block) * chunk);
  const Out own = Out(room_).first(chunk);
  double total = 0;
  for (Index start = 0; start < rows_.size(); start += chunk) {
    if (features_ * sums.actions > 64 || start % (64 * chunk) == 63 * chunk) poll();
    const Index count = std::min(chunk, rows_.size() - start);
    copy(weights.subspan(start, count), own);
    fill(own.subspan(count), 0);
    total += kernels<EntropyKernels>().add_chunk(
        {&chunks_[start * features_], features_, (count + 7) / 8 * 8, chunk}, own.data(), sums,
        &room_[chunk]);
  }
  return total;
}

}  // namespace poise
