#pragma once

#include <cstdint>
#include <functional>

#include "poise/core/types.hpp"

namespace poise {

/// A learner's step sizes, for steps counted from 1. Every size must be positive and finite.
class Step final {
 public:
  enum class Kind : std::uint8_t { tuning_free, constant, inverse_sqrt, inverse, custom };

  /// The learner chooses.
  Step() = default;
  /// A number converts to the constant step.
  Step(double size) : Step(Kind::constant, size) {}  // NOLINT(misc-explicit-constructor)

  /// size / sqrt(n), and size / n.
  static Step inverse_sqrt(double size = 1) { return {Kind::inverse_sqrt, size}; }
  static Step inverse(double size = 1) { return {Kind::inverse, size}; }
  static Step custom(std::function<double(Index n)> schedule);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool tuning_free() const { return kind_ == Kind::tuning_free; }
  /// The first step, for the kinds that have a formula.
  [[nodiscard]] double size() const { return size_; }
  [[nodiscard]] const std::function<double(Index)>& schedule() const { return schedule_; }

  /// The n-th step, unless it is tuning-free.
  [[nodiscard]] double operator()(Index n) const;

 private:
  Step(Kind kind, double size);

  Kind kind_ = Kind::tuning_free;
  double size_ = 0;
  std::function<double(Index)> schedule_;
};

}  // namespace poise
