#pragma once

#include "control/dense_examples.hpp"
#include "control/objective.hpp"

namespace poise {

/// The loss of a softmax policy on examples that it keeps, in groups. Its summary is the weight
/// that each group gives to every one of its examples.
///
/// Adding one number to all the scores changes nothing, so the second derivatives in the scores sum
/// to 0 along a row, and the Hessian needs one action fewer.
///
/// It is minimised by Newton's method. A factor of the Hessian serves for as long as it gains a
/// digit and a half a step. Nothing is carried into the next fit, which a checkpoint would lose.
class SoftmaxError final : public Objective {
 public:
  enum class Kind : std::uint8_t {
    cross_entropy,  ///< the targets are the expert's probabilities
    /// The targets are advantages, at most 0, and the loss is what the policy expects to lose. It
    /// is not convex. The ridge is taken in hundredths of the largest loss.
    disadvantage,
  };

  /// `groups` is the most that there will be.
  SoftmaxError(Index features, Index actions, Kind kind, RidgeTerms ridge, Index groups, Poll poll);

  /// Each example is a group. `targets` has a row for each.
  void assign(FeatureRows features, In targets);
  /// Replaces the groups from `group` on by one, whose `rows` each hold features, then targets.
  void set_group(Index group, In rows);
  /// Makes this the loss on the groups from `first` on, without changing the summary or the ridge.
  void weigh(Index first, In weights);

  double value(In y) override { return evaluate(y, gradient_, false); }
  void gradient(In y, Out g) override { evaluate(y, g, false); }
  double minimize(Out y) override;
  [[nodiscard]] Vector means() const override;
  [[nodiscard]] Vector products() const override;
  [[nodiscard]] In summary() const override { return summary_; }
  void restore(In summary) override;

 protected:
  [[nodiscard]] double most_bend() const override {
    return kind_ == Kind::cross_entropy ? 0.5 : largest_loss_;
  }

 private:
  template <class Body>
  void for_each_chunk(const Body& body);
  void note_targets(In targets);
  /// With `second_order` it also sums the Hessian's blocks.
  double evaluate(In y, Out g, bool second_order);
  /// Adds to the gradient's table and the blocks, and returns the loss less its linear part.
  double add_rows(bool second_order);
  /// Each turns a chunk's probabilities into the derivatives of its loss, and returns that.
  double cross_entropy(Range chunk, bool second_order);
  double disadvantage(Range chunk, bool second_order);
  void sum_targets();
  double take_step(Out y, double& loss, bool backtrack, bool second_order);
  void assemble_block(Index j, Index l);
  void assemble_hessian();
  void factor_hessian();
  void find_step(In y);

  Index actions_;
  Index width_;
  Kind kind_;
  Poll poll_;

  FeatureRows features_;
  Vector targets_;
  std::vector<Index> group_starts_{0};
  double largest_loss_ = 0;
  Vector summary_;
  std::vector<Index> rows_;  // those with weight
  Vector weights_;
  Vector target_sums_;  // empty until they are needed
  DenseExamples dense_;

  PackedVector table_;
  PackedVector table_gradient_;
  PackedVector scores_;
  Vector logs_;
  PackedVector second_derivatives_;
  PackedVector blocks_;  // for each pair of features, an entry for each pair of different actions
  CholeskyFactor factor_;
  double shift_ = 0;
  double rounding_ = 0;  // of the last value
  Vector gradient_;
  Vector step_;
  Vector reduced_;
  Vector trial_;
  Vector trial_gradient_;
};

}  // namespace poise
