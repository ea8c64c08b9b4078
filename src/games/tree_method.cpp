// make_tree_method: shares the work between `Turns` and `InteriorPoint`.
#include "games/interior_point.hpp"
#include "games/turns.hpp"
#include "poise/games/solve_tree.hpp"

namespace poise {
namespace {

class TreeMethod final : public Method {
 public:
  explicit TreeMethod(const SequenceForm& game)
      : game_(game), turns_(game, regret_rule("dcfr").value()) {
    const Index sequences = game.set()->dim();
    const Index entries = game.tree().losses(row_player).values().size();
    round_effort_ = static_cast<double>(entries + 6 * sequences + 300);
    if (sequences == 2 || 8 * sequences + 2 * entries > most_factor_entries) stage_ = Stage::over;
  }

  Work step(double target) override {
    const double effort = round_effort_ * static_cast<double>(turns_.rounds());
    if (stage_ == Stage::analysis && turns_.rounds() >= 32 && effort >= 20 * analysed()) {
      analyse();
      return {.estimate = turns_.estimate()};
    }
    if (stage_ == Stage::finish && effort >= 0.15 * finish_effort()) return step_finish();
    return turns_.step(target);
  }

  [[nodiscard]] std::vector<Candidate> candidates() const override { return turns_.candidates(); }

  void visit(Fields& fields) override {
    fields.part("turns", turns_);
    Stage stage = stage_;
    Index pieces = pieces_;
    fields.choice("stage", stage, Stage::over);
    fields("pieces", pieces);
    if (stage == Stage::over) stage_ = stage;
    while (pieces_ < pieces && stage_ == Stage::analysis) analyse();
    fields.require(stage_ == stage);
    if (stage_ == Stage::finish) fields.part("finish", *finish_);
  }

 private:
  enum class Stage : std::uint8_t { analysis, finish, over };

  [[nodiscard]] double analysed() const {
    return finish_ ? static_cast<double>(finish_->system().entries()) : 0;
  }

  [[nodiscard]] double finish_effort() const {
    constexpr double iterations = 20;
    return iterations * (finish_->system().multiplications() + 10 * analysed() + 5 * round_effort_);
  }

  void analyse() {
    ++pieces_;
    if (!finish_) {
      finish_ = std::make_unique<InteriorPoint>(game_);
    } else if (finish_->analyse()) {
      stage_ = Stage::finish;
    }
    if (finish_->system().entries() > most_factor_entries) give_up_finish();
  }

  void give_up_finish() {
    stage_ = Stage::over;
    finish_.reset();
  }

  Work step_finish() {
    if (!finish_->started()) finish_->start(turns_.candidates().back().x);
    if (!finish_->step()) return {.estimate = turns_.estimate()};
    // The interior point meets the forks' totals only roughly.
    for (const Index player : {row_player, column_player}) {
      Vector plan(game_.part(player).size);
      game_.treeplex(player).to_behaviour(finish_->plan(player), plan);
      game_.treeplex(player).to_plan(plan, plan);
      turns_.offer(player, plan);
    }
    if (finish_->done()) give_up_finish();
    return {.calls = 2, .estimate = turns_.estimate()};
  }

  const SequenceForm& game_;
  Turns turns_;
  std::unique_ptr<InteriorPoint> finish_;
  Stage stage_ = Stage::analysis;
  Index pieces_ = 0;  // of the analysis
  double round_effort_;
};

}  // namespace

std::unique_ptr<Method> make_tree_method(const SequenceForm& game) {
  return std::make_unique<TreeMethod>(game);
}

}  // namespace poise
