#pragma once

#include "poise/solve/method.hpp"

namespace poise {

/// Proposes a pure equilibrium that is already known. If that is not good enough, rounding is to
/// blame.
class Known final : public Method {
 public:
  explicit Known(Vector x) : x_(std::move(x)) {}

  Work step(double /*target*/) override { return {.calls = 1, .failure = Status::stalled}; }
  [[nodiscard]] std::vector<Candidate> candidates() const override {
    return {{PointKind::vertex, x_}};
  }
  void visit(Fields& /*fields*/) override {}

 private:
  Vector x_;
};

}  // namespace poise
