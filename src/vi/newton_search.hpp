#pragma once

#include "poise/geometry/box.hpp"
#include "vi/evaluator.hpp"

namespace poise {

/// Josephy's Newton method on a box, for problems too ill-conditioned for first-order steps. It
/// measures F's Jacobian by one probe for each coordinate, and solves the linearised problem. It
/// gives up as soon as that stops paying, and leaves only a better point in the evaluator.
class NewtonSearch final {
 public:
  /// Past this, a dense factorisation is too slow.
  static constexpr Index most_coordinates = 1000;

  /// Both must outlive this.
  NewtonSearch(const Box& box, Evaluator& evaluator);

  /// The calls of other searches that cost a few times what one try of this does.
  [[nodiscard]] Index worth_after() const;

  /// Starts a try at the evaluator's best point.
  void start();
  /// Makes one probe or one trial.
  void advance();
  [[nodiscard]] bool active() const { return base_ != nullptr; }

  void visit(Fields& fields);

 private:
  void probe();
  void plan_move();
  void try_move();

  const Box& box_;
  Evaluator& evaluator_;
  std::vector<Index> free_;  // the coordinates whose bounds differ

  Index tries_ = 0;
  Index poor_moves_ = 0;
  PointPtr base_;
  Vector jacobian_;     // its columns so far, on the free coordinates
  bool fresh_ = false;  // whether they were measured at the base
  Vector move_;
  double share_ = 1;  // of the move that is tried next
};

}  // namespace poise
