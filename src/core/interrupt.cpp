#include "poise/core/interrupt.hpp"

#include <atomic>
#include <future>
#include <thread>

#include "core/abandonable.hpp"

namespace poise {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds interval(20);

std::atomic<void (*)()> interrupt_check = nullptr;

}  // namespace

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

void heed_interrupt() {
  thread_local Clock::time_point next_check;
  const auto check = interrupt_check.load();
  if (check == nullptr || Clock::now() < next_check) return;
  check();
  next_check = Clock::now() + interval;
}

void run_abandonable(std::function<void()> work) {
  if (interrupt_check == nullptr) {
    work();
    return;
  }
  std::packaged_task<void()> task(std::move(work));
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  while (done.wait_for(interval) == std::future_status::timeout) heed_interrupt();
  done.get();
}

}  // namespace poise
