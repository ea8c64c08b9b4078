// The law of checkpoints, for every method that can be saved.
#pragma once

#include <unistd.h>

#include <cstdio>

#include "poise/solve/solve.hpp"
#include "support.hpp"

namespace poise::test {

/// The name of a file that exists at most while this does.
class ScratchFile {
 public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(path.c_str()); }

  const std::string path = testing::TempDir() + "poise-" + std::to_string(getpid()) + ".checkpoint";
};

/// Whether `run(stop)`, broken off at about `breaks` places, ends on the bits of an unbroken run.
/// Each call of `run` must build its method anew.
template <class Run>
testing::AssertionResult resumes_exactly(const Run& run, StopRule stop = {}, Index breaks = 12) {
  const Result whole = run(stop);
  const ScratchFile file;
  StopRule part = stop;
  stop.checkpoint = part.checkpoint = file.path;
  for (part.max_calls = 0; part.max_calls < whole.calls;) {
    run(part);
    part.max_calls += whole.calls / breaks + 1;
  }
  const Result pieced = run(stop);
  if (pieced.x == whole.x && pieced.calls == whole.calls && pieced.status == whole.status &&
      pieced.certificate.value == whole.certificate.value &&
      pieced.trace.size() == whole.trace.size()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << pieced.summary() << "\nis not\n" << whole.summary();
}

}  // namespace poise::test
