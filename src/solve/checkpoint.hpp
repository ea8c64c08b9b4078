#pragma once

#include <chrono>
#include <functional>

#include "poise/solve/solve.hpp"

namespace poise {

inline constexpr std::string_view other_problem =
    "this checkpoint is of another problem; name a new file, or delete this one";

/// Keeps in a file the fields that `visit` names, and does nothing if the path is empty.
class CheckpointFile final {
 public:
  using Visit = std::function<void(Fields&)>;

  /// A save is due every `seconds`.
  CheckpointFile(std::string path, double seconds, Visit visit);

  /// Loads the file and returns true. If there is none it saves one, so that a path that cannot be
  /// written is found before the work starts.
  bool open();

  [[nodiscard]] bool due() const { return !path_.empty() && Clock::now() >= next_save_; }
  void save();

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  [[noreturn]] void fail(const std::exception& error) const;

  std::string path_;
  Seconds interval_;
  Visit visit_;
  std::chrono::time_point<Clock, Seconds> next_save_;
};

/// Saves a digest, or says whether the saved one is the same.
[[nodiscard]] bool same_digest(Fields& fields, std::string_view name, std::uint64_t digest);

/// What tells the problem of a solve from others. Loading refuses another's.
class ProblemIdentity final {
 public:
  /// Both must outlive this.
  ProblemIdentity(const Problem& problem, const Method& method)
      : problem_(problem), method_(method) {}

  void visit(Fields& fields);

 private:
  const Problem& problem_;
  const Method& method_;
  std::optional<std::uint64_t> fingerprint_;
};

void visit_trace(Fields fields, std::vector<TracePoint>& trace);

}  // namespace poise
