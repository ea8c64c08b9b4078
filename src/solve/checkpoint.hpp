#pragma once

#include <chrono>
#include <functional>

#include "poise/solve/solve.hpp"

namespace poise {

inline constexpr std::string_view other_problem =
    "this checkpoint is of another problem; name a new file, or delete this one";

using Visit = std::function<void(Fields&)>;

/// Keeps a run in the file that its `StopRule` names, and does nothing if that names none. The file
/// holds what tells the problem from others, the method's state, and what `run` visits.
class CheckpointFile final {
 public:
  /// The problem and the method must outlive this.
  CheckpointFile(const StopRule& stop, const Problem& problem, Method& method);

  /// Loads the file and returns true. If there is none it saves one, so that a path that cannot be
  /// written is found before the work starts.
  bool open(const Visit& run);

  [[nodiscard]] bool due() const { return !path_.empty() && Clock::now() >= next_save_; }
  void save(const Visit& run);

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  void visit(Fields fields, const Visit& run);
  void visit_problem(Fields fields);
  [[noreturn]] void fail(const std::exception& error) const;

  std::string path_;
  Seconds interval_;
  const Problem& problem_;
  Method& method_;
  std::uint64_t fingerprint_ = 0;
  std::chrono::time_point<Clock, Seconds> next_save_;
};

void visit_trace(Fields fields, std::vector<TracePoint>& trace);

}  // namespace poise
