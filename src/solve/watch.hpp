#pragma once

#include <chrono>

#include "core/check.hpp"
#include "poise/solve/solve.hpp"

namespace poise {

/// The clock of a run: it applies the time limit, and calls the observer every 50 ms.
class Watch final {
 public:
  /// The observer must outlive this.
  Watch(double max_seconds, const Observer& observer)
      : max_seconds_(max_seconds), observer_(observer) {
    if (!(max_seconds >= 0)) refuse("max_seconds is ", max_seconds, "; it must be at least 0");
  }

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  /// Why the run must stop now, if it must.
  std::optional<Status> check(Progress progress) {
    progress.seconds = seconds();
    if (progress.seconds >= max_seconds_) return Status::time_limit;
    if (!observer_ || progress.seconds < observed_at_ + 0.05) return std::nullopt;
    observed_at_ = progress.seconds;
    return observer_(progress) ? std::nullopt : std::optional(Status::interrupted);
  }

 private:
  using Clock = std::chrono::steady_clock;

  double max_seconds_;
  const Observer& observer_;
  Clock::time_point start_ = Clock::now();
  double observed_at_ = 0;
};

}  // namespace poise
