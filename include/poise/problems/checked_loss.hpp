#pragma once

#include "poise/problems/minimizer.hpp"

namespace poise {

/// A measured number. The true one lies in [value - rounding, value + error + rounding].
struct Measured {
  double value = 0;
  /// What an inner solve may have left unfound.
  double error = 0;
  double rounding = 0;
  /// If false, values or gradients had to be estimated, and so is all of the above.
  bool proved = true;
};

/// A problem's loss as learners and reports use it. It refuses values that are not finite and best
/// responses outside the set. It always has a best response, which it finds at most once a query.
class CheckedLoss final : public Loss {
 public:
  /// The problem must outlive this.
  explicit CheckedLoss(const Problem& problem);

  void query(In x, Index round) override;
  double value(In y) override;
  void gradient(In y, Out g) override;
  bool best_response(Out y) override;
  [[nodiscard]] In summary() const override { return loss_->summary(); }
  void restore(In summary) override;
  [[nodiscard]] bool averages() const override { return loss_->averages(); }
  [[nodiscard]] std::optional<double> drift() const override { return loss_->drift(); }

  /// The best response, and how exact it is. If the loss has none, this is the decision.
  In response();
  [[nodiscard]] const Accuracy& accuracy() const { return accuracy_; }

  /// f_x(y) - min f_x, given f_x(y). At y = x that is the gap.
  Measured excess(double paid);

 private:
  SetPtr set_;
  Offers offers_;
  std::unique_ptr<Loss> loss_;
  Minimizer minimizer_;
  Vector response_;
  Vector trial_;
  Accuracy accuracy_;
  bool responded_ = false;
};

}  // namespace poise
