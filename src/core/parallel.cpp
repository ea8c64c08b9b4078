#include "core/parallel.hpp"

#include <ctime>

namespace poise {
namespace {

thread_local double rest_until = 0;
thread_local double rest_factor = 1;

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

bool TeamTrial::resting() { return seconds_on(CLOCK_MONOTONIC) < rest_until; }

TeamTrial::TeamTrial() : start_(seconds_on(CLOCK_MONOTONIC)) {}

void TeamTrial::start_share() { alone_ = seconds_on(CLOCK_THREAD_CPUTIME_ID); }

void TeamTrial::end_share(double share) {
  alone_ = (seconds_on(CLOCK_THREAD_CPUTIME_ID) - alone_) / share;
}

void TeamTrial::judge() const {
  const double now = seconds_on(CLOCK_MONOTONIC);
  const double lost = now - start_ - alone_;
  // Waking a thread that has gone to sleep takes less than this, and is no sign of a busy core.
  constexpr double waking = 3e-4;
  if (lost < waking) {
    rest_factor = std::max(1.0, 0.98 * rest_factor);
    return;
  }
  rest_until = now + std::min(rest_factor * lost, 0.5);
  rest_factor = std::min(3 * rest_factor, 64.0);
}

}  // namespace poise
