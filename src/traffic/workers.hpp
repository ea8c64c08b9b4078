#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "core/parallel.hpp"
#include "core/vectors.hpp"

namespace poise {

/// Runs jobs on several threads, lending each a `Scratch` that no other is using.
template <class Scratch>
class Workers final {
 public:
  explicit Workers(int threads) : threads_(threads) {}

  /// Calls `job(k, scratch)` for each k below `jobs`. More scratch is built from `arguments` when
  /// it is needed. If jobs throw, so does this, with the first one's exception.
  template <class Job, class... Arguments>
  void run(Index jobs, const Job& job, const Arguments&... arguments) {
    std::exception_ptr failure;
    std::atomic<Index> failed = jobs;
    parallel_for(jobs, 1, threads_, [&](Range piece) {
      if (piece.start > failed) return;
      try {
        std::unique_ptr<Scratch> scratch = borrow();
        if (!scratch) scratch = std::make_unique<Scratch>(arguments...);
        job(piece.start, *scratch);
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(scratch));
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        if (piece.start > failed) return;
        failure = std::current_exception();
        failed = piece.start;
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

  /// As `run`, for `job(k, scratch, sums)` that adds to `total`. Fixed runs of jobs add to sums of
  /// their own, so that the order of the additions does not depend on the threads.
  template <class Job, class... Arguments>
  void accumulate(Index jobs, Out total, const Job& job, const Arguments&... arguments) {
    std::vector<Vector> sums(std::min(jobs, std::clamp<Index>(jobs / 12 * 2, 2, 16)));
    const auto run_of_jobs = [&](Index part, Scratch& scratch) {
      sums[part].resize(total.size());
      for (Index k = jobs * part / sums.size(); k < jobs * (part + 1) / sums.size(); ++k) {
        job(k, scratch, Out(sums[part]));
      }
    };
    run(sums.size(), run_of_jobs, arguments...);
    for (const Vector& part : sums) add_scaled(total, 1, part, total);
  }

  /// Frees the scratch. No job may be running.
  void dismiss() { idle_.clear(); }

 private:
  std::unique_ptr<Scratch> borrow() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Scratch> scratch = std::move(idle_.back());
    idle_.pop_back();
    return scratch;
  }

  int threads_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Scratch>> idle_;
};

}  // namespace poise
