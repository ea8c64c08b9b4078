#pragma once

#include <chrono>

#include "poise/solve/result.hpp"

namespace poise {

/// Times the work that comes before `solve`, from when this is made, for the result to include.
class SetUp final {
 public:
  void end() { seconds_ = std::chrono::duration<double>(Clock::now() - start_).count(); }

  void add_to(Result& result) const {
    result.seconds += seconds_;
    for (TracePoint& point : result.trace) point.seconds += seconds_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  double seconds_ = 0;
};

}  // namespace poise
