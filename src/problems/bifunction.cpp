#include "poise/problems/bifunction.hpp"

#include "core/check.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

class CallbackLoss final : public Loss {
 public:
  CallbackLoss(const Callbacks& callbacks, Index dim) : callbacks_(callbacks), x_(dim) {}

  void query(In x) override { copy(x, x_); }

  double value(In y) override {
    if (!callbacks_.value) refuse("this Bifunction has no value function; give it one");
    return callbacks_.value(x_, y);
  }

  void gradient(In y, Out g) override { callbacks_.gradient(x_, y, g); }

  bool best_response(Out y) override {
    if (!callbacks_.best_response) return false;
    callbacks_.best_response(x_, y);
    return true;
  }

 private:
  const Callbacks& callbacks_;
  Vector x_;
};

}  // namespace

Bifunction::Bifunction(SetPtr over, Callbacks callbacks)
    : over_(std::move(over)), callbacks_(std::move(callbacks)) {
  if (!over_) refuse("Bifunction's set is null; give it a set");
  if (!callbacks_.gradient) refuse("Bifunction has no gradient function; give it one");
  if (callbacks_.best_response && !callbacks_.value) {
    refuse("Bifunction has a best_response but no value function to measure it with; give both");
  }
}

std::unique_ptr<Loss> Bifunction::make_loss() const {
  return std::make_unique<CallbackLoss>(callbacks_, over_->dim());
}

}  // namespace poise
