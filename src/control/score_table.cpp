#include "control/score_table.hpp"

#include <numeric>

#include "core/vectors.hpp"

namespace poise {
namespace {

double top_of(const double* scores, Index count) {
  double top = scores[0];
  for (Index a = 1; a < count; ++a) top = std::max(top, scores[a]);
  return top;
}

}  // namespace

ScoreTable::ScoreTable(const FeatureRows& features, Index actions)
    : features_(features),
      actions_(actions),
      width_(padded(actions)),
      rows_(features.rows()),
      table_(features.columns() * width_),
      scores_(features.rows() * width_) {
  std::iota(rows_.begin(), rows_.end(), 0);
}

void ScoreTable::score(In weights) {
  restride(weights, actions_, table_, width_, actions_);
  kernels<RowKernels>().combine(all_rows(), table_.data(), width_, scores_.data());
}

void ScoreTable::top_scores(In weights, Out out) {
  score(weights);
  for (Index s = 0; s < out.size(); ++s) out[s] = top_of(&scores_[s * width_], actions_);
}

void ScoreTable::probabilities(In weights, PolicyKind kind, double temperature, Out out) {
  score(weights);
  if (kind == PolicyKind::linear) {
    fill(out, 0);
    for (Index s = 0; s < rows_.size(); ++s) {
      const double* const z = &scores_[s * width_];
      out[s * actions_ + static_cast<Index>(std::max_element(z, z + actions_) - z)] = 1;
    }
    return;
  }
  const double sharpness = 1 / temperature;
  for (Index s = 0; s < rows_.size(); ++s) {
    double* const z = &scores_[s * width_];
    const double top = top_of(z, actions_);
    for (Index a = 0; a < actions_; ++a) z[a] = (z[a] - top) * sharpness;
  }
  kernels<RowKernels>().exponentials(scores_);
  for (Index s = 0; s < rows_.size(); ++s) {
    const double* const p = &scores_[s * width_];
    const double inverse = 1 / std::accumulate(p, p + actions_, 0.0);
    for (Index a = 0; a < actions_; ++a) out[s * actions_ + a] = p[a] * inverse;
  }
}

}  // namespace poise
