// make_game_method: shares the work between `PrimalDual` and `Finish`.
#include <utility>

#include "core/vectors.hpp"
#include "games/finish.hpp"
#include "games/known.hpp"
#include "games/primal_dual.hpp"
#include "games/pure.hpp"
#include "poise/games/solve_game.hpp"

namespace poise {
namespace {

class GameMethod final : public Method {
 public:
  explicit GameMethod(const MatrixGame& game)
      : game_(game),
        iterations_(game),
        most_cells_(game.matrix().is_sparse() ? sparse_tableau_cells : SIZE_MAX) {}

  Work step(double target) override {
    if (finish_ && !finish_overruns()) return step_finish(target);
    if (!finish_ && !retry_from_.empty()) return start_finish(std::exchange(retry_from_, {}));
    iterations_.iterate();
    lowest_estimate_ = std::min(lowest_estimate_, iterations_.gap_estimate());
    if (!finish_ && iterations_.count() % 4 == 0 && finish_is_due(target))
      return start_finish(iterations_.point());
    return {.calls = 1, .estimate = estimate()};
  }

  [[nodiscard]] std::vector<Candidate> candidates() const override {
    std::vector<Candidate> points;
    if (!vertex_.empty()) points.push_back({PointKind::vertex, vertex_});
    if (vertex_.empty() || iterations_.gap_estimate() < vertex_gap_)
      points.push_back({PointKind::last, iterations_.point()});
    return points;
  }

  void visit(Fields& fields) override {
    fields.part("iterations", iterations_);
    if (fields.present("finishing", finish_ != nullptr)) {
      if (fields.loading()) finish_ = std::make_unique<Finish>(game_, most_cells_);
      fields.part("finish", *finish_);
    }
    fields("next_finish", next_finish_);
    fields("lowest_estimate", lowest_estimate_);
    fields("gap_before_finish", gap_before_finish_);
    fields("effort_before_finish", effort_before_finish_);
    fields("failures", failures_);
    fields.growing("retry_from", retry_from_);
    fields.growing("vertex", vertex_);
    fields("vertex_gap", vertex_gap_);
    fields.require(vertex_.size() == (vertex_gap_ == infinity ? 0 : game_.set()->dim()));
  }

 private:
  [[nodiscard]] double estimate() const {
    return std::min(iterations_.gap_estimate(), vertex_gap_);
  }

  // Iterations make the finish cheaper, at a falling rate. So it starts once they have cost a fair
  // share of the least that it could: a pivot for each strategy in use. Iterations that are near
  // the target are given longer, since they may spare the finish altogether.
  bool finish_is_due(double target) {
    if (iterations_.effort() < next_finish_) return false;
    const Shape supports{iterations_.support(row_player), iterations_.support(column_player)};
    const Shape shape = Finish::first_shape(game_, supports);
    const auto pivots = static_cast<double>(std::min(supports.rows, supports.columns));
    const double share = lowest_estimate_ < 5 * target ? 1.5 : 0.6;
    if (iterations_.effort() < share * pivots * Finish::pivot_effort(shape) ||
        shape.rows * shape.columns > most_cells_) {
      return false;
    }
    make_room(shape);
    return true;
  }

  // A sparse game's iterations are so cheap that they may yet win, so a finish that is taking
  // longer than expected shares the time with them.
  [[nodiscard]] bool finish_overruns() const {
    return game_.matrix().is_sparse() &&
           finish_->effort() > iterations_.effort() + 2 * effort_before_finish_;
  }

  Work start_finish(In start) {
    gap_before_finish_ = estimate();
    effort_before_finish_ = iterations_.effort();
    finish_ = std::make_unique<Finish>(game_, start, most_cells_);
    return {.calls = 2, .estimate = estimate()};
  }

  Work step_finish(double target) {
    const Index calls = finish_->step(target);
    make_room(finish_->shape());
    const bool better = finish_->best_gap() < vertex_gap_;
    if (better) {
      vertex_ = finish_->best();
      vertex_gap_ = finish_->best_gap();
    }
    // The budget grows with each try, so neither part can starve the other.
    const bool over = finish_->done() || finish_->effort() > 100 * effort_before_finish_;
    if (over) {
      next_finish_ = std::max(2 * iterations_.effort(), finish_->effort() / 4);
      plan_retry(finish_->last());
      finish_.reset();
    }
    return {.calls = calls,
            .estimate = estimate(),
            .polished = over || (better && vertex_gap_ <= target)};
  }

  // Rounding wears a tableau out, so while vertices keep improving a fresh one takes over from the
  // best. A try also fails if it meets a huge payoff between two strategies that its start left
  // unused, and so unscaled. A start that includes where it ended does not have that flaw.
  void plan_retry(In last) {
    if (vertex_gap_ < gap_before_finish_ / 2) {
      retry_from_ = vertex_;
    } else if (!vertex_.empty() && ++failures_ % 2 != 0) {
      retry_from_.resize(last.size());
      add_scaled(vertex_, 1, last, retry_from_);
      scale(0.5, retry_from_, retry_from_);
    }
  }

  // A large tableau takes the place of the float32 matrices, so that the two together never need
  // twice the memory of the game.
  void make_room(Shape tableau) {
    const Matrix& matrix = game_.matrix();
    if (!matrix.is_sparse() && 4 * tableau.rows * tableau.columns > matrix.values().size()) {
      iterations_.release_memory();
    }
  }

  const MatrixGame& game_;
  PrimalDual iterations_;
  Index most_cells_;
  std::unique_ptr<Finish> finish_;
  double next_finish_ = 0;  // the effort that the iterations must reach before the next try
  double lowest_estimate_ = infinity;
  double gap_before_finish_ = 0;
  double effort_before_finish_ = 0;
  Index failures_ = 0;
  Vector retry_from_;
  Vector vertex_;  // the best of every try
  double vertex_gap_ = infinity;
};

}  // namespace

std::unique_ptr<Method> make_game_method(const MatrixGame& game) {
  if (auto pure = pure_equilibrium(game)) return std::make_unique<Known>(std::move(*pure));
  return std::make_unique<GameMethod>(game);
}

}  // namespace poise
