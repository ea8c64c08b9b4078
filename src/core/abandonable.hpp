#pragma once

#include <functional>

namespace poise {

/// Runs a long call into another library so that an interrupt need not wait for it. Where there is
/// a check for interrupts, `work` gets a thread of its own and is then left to finish there. So it
/// must own all that it touches.
void run_abandonable(std::function<void()> work);

}  // namespace poise
