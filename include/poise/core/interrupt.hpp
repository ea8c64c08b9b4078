#pragma once

#include <functional>

namespace poise {

/// Thrown to stop work in the middle, as Ctrl-C does in a Python function. A solve or a run then
/// ends as `interrupted`; if it has no result yet, the exception passes on.
struct Interrupt {};

/// Called during long work. It throws `Interrupt` if the run must stop.
using Poll = std::function<void()>;

/// Sets a function that throws an `Interrupt` if the user has asked for one, for all threads. Work
/// that no observer sees calls it at most every 20 ms: parsing, setting up, a hard projection.
void set_interrupt_check(void (*check)());

/// Calls that function if it is due. This reads a clock, and may throw: never call it inside
/// `parallel_for`.
void heed_interrupt();

}  // namespace poise
