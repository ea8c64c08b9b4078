#include "control/score_table.hpp"

#include <numeric>

#include "core/vectors.hpp"

namespace poise {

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
  for (Index s = 0; s < out.size(); ++s) out[s] = scores_[s * width_];
  for (Index a = 1; a < actions_; ++a) {
    for (Index s = 0; s < out.size(); ++s) out[s] = std::max(out[s], scores_[s * width_ + a]);
  }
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
  if (temperature != 1) scale(1 / temperature, scores_, scores_);
  room_.resize(2 * rows_.size());
  kernels<RowKernels>().softmax(scores_, actions_, Out(room_).first(rows_.size()),
                                Out(room_).last(rows_.size()));
  restride(scores_, width_, out, actions_, actions_);
}

}  // namespace poise
