#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "poise/solve/ledger.hpp"
#include "poise/solve/status.hpp"

namespace poise {

/// Which of a method's points a number describes.
enum class PointKind : std::uint8_t {
  last,     ///< the latest iterate
  average,  ///< the weighted average of the iterates
  vertex,   ///< reached by pivoting: a vertex of the problem, or of one very near it
  best,     ///< the iterate with the least residual
};

std::string_view name(PointKind kind);

struct Candidate {
  PointKind kind = PointKind::last;
  Vector x;
};

/// What one step of a method did.
struct Work {
  /// Evaluations of the problem's operator.
  Index calls = 0;
  /// The method's own guess at its best candidate's certificate. It only decides when to certify.
  std::optional<double> estimate = {};
  /// A candidate is new and as good as the method can make it, so it should be certified now.
  bool polished = false;
  /// The method sees no way forward, for this reason. Its candidates are certified a last time.
  std::optional<Status> failure = {};
};

/// Proposes points. It never grades them: `solve` does.
class Method {
 public:
  virtual ~Method() = default;

  /// Does a short piece of work, so that limits and interrupts are seen promptly. `target` is
  /// about what a certificate must reach, for a method that plans by it.
  virtual Work step(double target) = 0;

  /// At least one point of the problem's set.
  [[nodiscard]] virtual std::vector<Candidate> candidates() const = 0;

  /// The regret so far, if the method is a learner.
  [[nodiscard]] virtual std::optional<Regret> regret() const { return std::nullopt; }

  /// Names everything that steps change, for a checkpoint. It is called before the first step or
  /// between two, and loads into a method newly built with the same arguments. By default it
  /// refuses.
  virtual void visit(Fields& fields);
};

}  // namespace poise
