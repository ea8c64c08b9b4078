#pragma once

#include "core/cholesky_factor.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {

struct RidgeTerms {
  double strength = 0;
  bool standardised = false;

  /// The strength that holds back every weight, however small its feature.
  [[nodiscard]] double plain() const { return standardised ? 0 : strength; }
};

/// The penalty <w, P w> / 2 on each output's weights w.
///
/// A plain ridge has P = strength I. A standardised one is that ridge on features that have been
/// centred and scaled to variance 1, and on the mean score in place of the intercept. So it depends
/// on no feature's unit, nor on its origin if the features hold a constant or add up to one.
class Ridge final {
 public:
  /// A standardised one is 0 until `standardise` is called.
  Ridge(Index features, RidgeTerms terms);

  [[nodiscard]] bool is_plain() const { return plain_; }
  /// From the mean of each feature, and the mean products of features, row by row.
  void standardise(In means, In products, const Poll& poll);
  /// Multiplies P by this, in place of any earlier factor.
  void set_factor(double factor) { factor_ = factor; }

  /// An entry of P.
  [[nodiscard]] double operator()(Index j, Index l) const {
    const double own = j == l ? diagonal_[j] : 0;
    return factor_ * (plain_ ? own : own + means_[j] * means_[l] - freed_[j] * freed_[l]);
  }
  /// Adds the gradient at a policy's `weights` to `g`, and returns the penalty.
  double add_gradient(In weights, Out g) const;

 private:
  void free_the_constant(In means, In products, const Poll& poll);

  double strength_;
  bool plain_;
  double factor_ = 1;
  // P = diagonal + means means' - freed freed'.
  Vector diagonal_;
  Vector means_;
  Vector freed_;
};

}  // namespace poise
