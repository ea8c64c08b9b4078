// Checkpoints for the loops whose time goes into the caller's code. Given the same answers, such a
// loop asks the same questions. So the file keeps the answers, and a resumed run replays them.
#pragma once

#include <map>

#include "poise/control/simulator.hpp"
#include "poise/problems/reductions.hpp"
#include "solve/checkpoint.hpp"

namespace poise {

/// Does nothing unless the `StopRule` names a checkpoint.
class Journal final {
 public:
  /// Takes the checkpoint out of `stop`, and reads it. `identity` tells this job from others.
  Journal(StopRule& stop, In identity);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  /// `refit` or `source`, with its answers kept. The journal and it must outlive the result. If the
  /// file has answers, one is worked out again, to see that it is still the same function.
  [[nodiscard]] Map kept(const Map& refit, Index size);
  [[nodiscard]] RolloutSource kept(const RolloutSource& source);

  /// Runs `job`, and saves however that ends.
  template <class Job>
  auto run(const Job& job) {
    std::optional<decltype(job())> result;
    try {
      result = job();
    } catch (...) {
      file_.save();
      throw;
    }
    file_.save();
    return std::move(*result);
  }

 private:
  /// An earlier run's answer. Each is given once, since a noisy function is asked more than once.
  std::optional<Vector> recall(In question);
  void record(In question, Vector answer);
  void visit(Fields& fields);
  void require_same(bool same) const;

  std::string path_;
  CheckpointFile file_;
  double identity_;
  Vector keys_;
  std::vector<Vector> answers_;
  Vector last_question_;
  std::multimap<double, Index> unused_;
  bool verified_ = false;
};

Vector identity_of(const RolloutSource& source, const RolloutOptions& rollouts);

}  // namespace poise
