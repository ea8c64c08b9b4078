#pragma once

#include <functional>

#include "core/vectors.hpp"
#include "poise/geometry/set.hpp"
#include "poise/problems/loss.hpp"

namespace poise {

/// The loss of a zero-sum game: linear, with a gradient that is linear in the decision.
class BilinearLoss final : public Loss {
 public:
  /// The set must outlive this.
  BilinearLoss(const Set& set, std::function<void(In z, Out gradient)> gradient_at)
      : set_(set), gradient_at_(std::move(gradient_at)), gradient_(set.dim()) {}

  void query(In z, Index /*round*/) override { gradient_at_(z, gradient_); }
  double value(In y) override { return dot(gradient_, y); }
  void gradient(In /*y*/, Out g) override { copy(gradient_, g); }
  bool best_response(Out y) override { return set_.linear_min(gradient_, y).has_value(); }
  [[nodiscard]] In summary() const override { return gradient_; }
  void restore(In summary) override { copy(summary, gradient_); }
  [[nodiscard]] bool averages() const override { return true; }

 private:
  const Set& set_;
  std::function<void(In, Out)> gradient_at_;
  Vector gradient_;
};

}  // namespace poise
