#pragma once

#include <functional>

namespace poise {

/// Called during long work. It throws `Interrupt` if the run must stop.
using Poll = std::function<void()>;

}  // namespace poise
