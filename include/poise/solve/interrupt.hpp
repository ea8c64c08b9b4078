#pragma once

namespace poise {

/// A caller's function throws this to stop a solve or a run in the middle of a step, as Ctrl-C does
/// in a Python function. The run ends as `interrupted`; if it has no result yet, this passes on.
struct Interrupt {};

}  // namespace poise
