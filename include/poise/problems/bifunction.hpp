#pragma once

#include <functional>

#include "poise/problems/problem.hpp"

namespace poise {

struct Callbacks {
  /// f_x(y), convex in y. Needed only with `best_response`.
  std::function<double(In x, In y)> value = {};
  /// Writes the gradient of f_x at y.
  std::function<void(In x, In y, Out g)> gradient = {};
  /// Writes a minimiser of f_x over the set. Optional: with it a certificate is the exact gap.
  std::function<void(In x, Out y)> best_response = {};
};

/// A problem made of the caller's functions. What they throw reaches the caller unchanged.
class Bifunction final : public Problem {
 public:
  Bifunction(SetPtr over, Callbacks callbacks);

  [[nodiscard]] const SetPtr& set() const override { return over_; }
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override;

 private:
  SetPtr over_;
  Callbacks callbacks_;
};

}  // namespace poise
