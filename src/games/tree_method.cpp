// make_tree_method: shares the work between `Turns` and `InteriorPoint`.
#include <cmath>

#include "games/backward_induction.hpp"
#include "games/interior_point.hpp"
#include "games/known.hpp"
#include "games/newton_system.hpp"
#include "games/turns.hpp"
#include "poise/games/solve_tree.hpp"

namespace poise {
namespace {

class TreeMethod final : public Method {
 public:
  explicit TreeMethod(const SequenceForm& game)
      : game_(game), turns_(game, regret_rule("pcfr+").value()) {
    const Index sequences = game.set()->dim();
    const Index entries = game.tree().losses(row_player).values().size();
    round_effort_ = static_cast<double>(entries + 6 * sequences + 300);
    if (16 * sequences + 4 * entries > most_factor_entries) give_up();
  }

  Work step(double target) override {
    if (stage_ == Stage::analysis && turns_.rounds() >= 32 && effort() >= 10 * factor_entries()) {
      analyse();
    } else if (stage_ == Stage::waiting && finish_is_due(target)) {
      start_finish();
    } else if (stage_ == Stage::finish) {
      return step_finish();
    } else {
      return turns_.step(target);
    }
    return {.estimate = turns_.estimate()};
  }

  [[nodiscard]] std::vector<Candidate> candidates() const override { return turns_.candidates(); }

  // The analysis is not saved, but done again.
  void visit(Fields& fields) override {
    fields.part("turns", turns_);
    Stage stage = stage_;
    Index pieces = pieces_;
    fields.choice("stage", stage, Stage::alone);
    fields("pieces", pieces);
    if (stage == Stage::alone) give_up();
    while (pieces_ < pieces && stage_ == Stage::analysis) analyse();
    if (stage == Stage::finish && stage_ == Stage::waiting) start_finish();
    fields.require(stage_ == stage);
    if (finish_) fields.part("finish", *finish_);
  }

 private:
  enum class Stage : std::uint8_t { analysis, waiting, finish, alone };

  [[nodiscard]] double factor_entries() const {
    return pattern_ ? static_cast<double>(pattern_->entries()) : 0;
  }

  // In about a nanosecond of one core.
  [[nodiscard]] double effort() const {
    return round_effort_ * static_cast<double>(turns_.rounds());
  }

  // The rounds give the finish its start, so they get a share of what it should cost. They go on if
  // they look like reaching the target for less, with the gap falling as their number to the -1.5.
  [[nodiscard]] bool finish_is_due(double target) const {
    const double iteration =
        0.1 * pattern_->multiplications() + 6 * factor_entries() + 5 * round_effort_;
    const double finish = 20 * iteration;
    const double shortfall = std::max(1.0, turns_.estimate() / target);
    return effort() >= 0.1 * finish && effort() * std::pow(shortfall, 2.0 / 3) >= finish;
  }

  void analyse() {
    ++pieces_;
    if (!pattern_) {
      pattern_ = std::make_unique<LdlPattern>(newton_pattern(game_));
    } else if (pattern_->analyse()) {
      stage_ = Stage::waiting;
    }
    if (pattern_->entries() > most_factor_entries) give_up();
  }

  void start_finish() {
    finish_ = std::make_unique<InteriorPoint>(game_, *pattern_, turns_.best());
    stage_ = Stage::finish;
  }

  Work step_finish() {
    if (!finish_->step()) return {.estimate = turns_.estimate()};
    // The interior point meets the forks' totals only roughly.
    for (const Index player : {row_player, column_player}) {
      Vector plan(game_.part(player).size);
      game_.treeplex(player).to_behaviour(finish_->plan(player), plan);
      game_.treeplex(player).to_plan(plan, plan);
      turns_.offer(player, plan);
    }
    if (finish_->done()) give_up();
    return {.calls = 2, .estimate = turns_.estimate()};
  }

  void give_up() {
    stage_ = Stage::alone;
    finish_.reset();
    pattern_.reset();
  }

  const SequenceForm& game_;
  Turns turns_;
  std::unique_ptr<LdlPattern> pattern_;
  std::unique_ptr<InteriorPoint> finish_;
  Stage stage_ = Stage::analysis;
  Index pieces_ = 0;  // of the analysis
  double round_effort_;
};

}  // namespace

std::unique_ptr<Method> make_tree_method(const SequenceForm& game) {
  if (game.tree().perfect_information()) return std::make_unique<Known>(backward_induction(game));
  return std::make_unique<TreeMethod>(game);
}

}  // namespace poise
