#include "poise/traffic/route_sweep.hpp"

#include "traffic/balancer.hpp"
#include "traffic/router.hpp"

namespace poise {
namespace {

// Demand is loaded in waves, each at the costs that those before it have caused. More waves give a
// better start, but each must price the hierarchy.
Index waves_for(const RoadModel& model) {
  const Index affordable = 5 * model.demand.size() / (model.hierarchy.edges() + 1);
  return std::clamp<Index>(model.batches() / 2, 1, std::clamp<Index>(affordable, 2, 16));
}

}  // namespace

// Until a pass ends it changes nothing that is saved, so a resumed run just does it again.
class RouteSweep::Passes {
 public:
  Passes(const TrafficProblem& problem, const Routes& earlier)
      : set_(*problem.set()),
        model_(problem.model()),
        concave_(std::ranges::any_of(model_.perceived, &Delay::concave)),
        router_(model_, earlier),
        waves_(earlier.bushes.empty() ? waves_for(model_) : 1),
        flows_(model_.links.size()),
        costs_(
            costs_at(model_.perceived, earlier.bushes.empty() ? flows_ : router_.link_flows({}))) {}

  Work step(double target) {
    target = std::max(target, 12 * epsilon);
    if (!loaded()) {
      load();
    } else if (phase_ == Phase::survey) {
      if (survey(target)) phase_ = Phase::pool;
    } else if (phase_ == Phase::pool) {
      if (pass_.gap + 4 * epsilon <= target && !certified_) return end_pass(true);
      balancer_ = std::make_unique<Balancer>(router_.loads(flows_), model_.threads);
      phase_ = Phase::balance;
    } else if (phase_ == Phase::balance) {
      if (balance(target)) phase_ = Phase::reroute;
    } else {
      reroute();
      // A certificate costs a search, so it is asked for only if the trend says that it will do.
      const double next_gap = pass_.gap * std::min(1.0, pass_.gap / gap_);
      return end_pass(pass_.imbalance <= 0.1 * target && next_gap <= target);
    }
    return {.estimate = gap_};
  }

  Vector candidate() {
    if (!loaded()) return set_.center();
    return summed_ ? flows_ : router_.link_flows({});
  }

  std::optional<Routes> routes() && {
    if (!loaded()) return std::nullopt;
    return published(model_, std::move(router_.book()));
  }

  void visit(Fields& fields) {
    fields.index("waves", waves_, model_.batches() + 2);
    fields.index("wave", wave_, waves_ + 1);
    const auto is_loaded = [&](Index origin) { return origin / batch_size % waves_ < wave_; };
    fields.require(waves_ > 0);
    visit_routes(fields, model_, is_loaded, router_.book());
    fields("flows", flows_);
    fields("costs", costs_);
    for (const Vector* values : {&flows_, &costs_}) {
      const Survey found = poise::survey(*values);
      fields.require(found.finite && found.least >= 0 && found.most <= 2 * Delay::ceiling);
    }
    fields("summed", summed_);
    fields("certified", certified_);
    fields("gap", gap_);
    fields.require(gap_ >= 0);
    fields("least_gap", least_gap_);
    fields("objective", objective_);
    fields("idle_passes", idle_passes_);
    fields.index("patience", patience_, most_patience + 1);
  }

 private:
  static constexpr Index most_patience = 1024;
  static constexpr Index most_idle_passes = 30;

  enum class Phase : std::uint8_t { survey, pool, balance, reroute };

  /// Fractions of the cost of all trips on the cheapest routes, which is `least`.
  struct Pass {
    double least = 0;
    double gap = 0;
    double imbalance = 0;

    [[nodiscard]] double fraction(double excess) const { return excess > 0 ? excess / least : 0; }
  };

  [[nodiscard]] bool loaded() const { return wave_ == waves_; }

  void load() {
    const Router::Batches wave{wave_, waves_};
    if (!router_.load(wave, costs_)) return;
    add_scaled(flows_, 1, router_.link_flows(wave), flows_);
    ++wave_;
    // The next wave foresees some of the traffic that is still to come.
    Vector foreseen(flows_.size());
    scale(std::sqrt(static_cast<double>(waves_) / static_cast<double>(wave_)), flows_, foreseen);
    costs_ = costs_at(model_.perceived, foreseen);
  }

  bool survey(double target) {
    // A new way is offered only if it saves a fair share of the gap. Most small savings vanish
    // once the trips with large ones have balanced the same links.
    const double margin = std::max({4 * epsilon, 0.05 * target, gap_ < 1 ? 0.03 * gap_ : 0});
    const double excess = careful_dot(costs_, flows_) * std::min(gap_, 0.3);
    const double saving = 0.15 * excess / static_cast<double>(model_.demand.size() + 1);
    if (!router_.survey(costs_, {margin, saving})) return false;
    pass_ = {.least = router_.least_total_cost()};
    pass_.gap = pass_.fraction(careful_dot(costs_, flows_) - pass_.least);
    return true;
  }

  // Does a short stretch of rounds, and returns whether they are enough for this pass: the forks
  // are far nearer to balance than the whole network is, or the work allowed is used up.
  bool balance(double target) {
    // Forks that creep along a flat valley can look balanced. If the gap has stuck, they must be.
    const bool stuck = pass_.gap > 0.9 * least_gap_;
    // While the gap falls slowly it is new routes that are wanted, and a rough balance will do.
    const double share = std::max(0.02, std::min(0.1, 0.5 * pass_.gap / gap_));
    const double goal =
        stuck ? 1e-4 * target : std::max(share * std::min(pass_.gap, 1.0), 0.05 * target);
    const Index allowed = patience_ * (model_.pass_work() / 2 + 4096);
    for (const Index pause = balancer_->work() + (1U << 22U); balancer_->work() < pause;) {
      pass_.imbalance = pass_.fraction(balancer_->round());
      if (pass_.imbalance <= goal) return true;
      if (balancer_->work() < allowed) continue;
      if (pass_.imbalance > 0.1 * pass_.gap) patience_ = std::min(2 * patience_, most_patience);
      return true;
    }
    return false;
  }

  void reroute() {
    const bool whole = router_.reroute(balancer_->branch_flows());
    balancer_->write_link_flows(flows_);
    summed_ = false;
    // What rounding leaves on a link matters if its cost is concave, or progress has stopped.
    if (!whole || concave_ || idle_passes_ > 0) sum_flows();
  }

  // The link flows are kept up step by step, and so drift from those of the routes by rounding.
  void sum_flows() {
    if (!summed_) flows_ = router_.link_flows({});
    summed_ = true;
  }

  Work end_pass(bool polished) {
    certified_ = polished && !balancer_;
    balancer_.reset();
    phase_ = Phase::survey;
    if (polished) sum_flows();
    costs_ = costs_at(model_.perceived, flows_);
    gap_ = pass_.gap;
    const double objective = integral(model_.perceived, flows_, costs_);
    const bool gained = gap_ < 0.9 * least_gap_ || objective < objective_ * (1 - 1e-13);
    idle_passes_ = gained ? 0 : idle_passes_ + 1;
    if (gained) least_gap_ = std::min(least_gap_, gap_);
    objective_ = std::min(objective_, objective);

    Work work{.calls = 1, .estimate = gap_, .polished = polished};
    const bool overflows = poise::survey(costs_).most >= Delay::ceiling;
    if (idle_passes_ > most_idle_passes)
      work.failure = overflows ? Status::non_finite : Status::stalled;
    return work;
  }

  const Set& set_;
  const RoadModel& model_;
  const bool concave_;
  Router router_;

  Index waves_;
  Index wave_ = 0;
  Vector flows_;
  Vector costs_;
  bool summed_ = true;
  bool certified_ = false;  // these very flows have been, so they are not good enough
  double gap_ = infinity;
  double least_gap_ = infinity;
  double objective_ = infinity;
  Index idle_passes_ = 0;
  Index patience_ = 1;

  Phase phase_ = Phase::survey;
  Pass pass_;
  std::unique_ptr<Balancer> balancer_;
};

RouteSweep::RouteSweep(const TrafficProblem& problem, const Routes& earlier)
    : passes_(std::make_unique<Passes>(problem, earlier)) {}

RouteSweep::~RouteSweep() = default;

Work RouteSweep::step(double target) { return passes_->step(target); }

std::vector<Candidate> RouteSweep::candidates() const {
  return {{PointKind::last, passes_->candidate()}};
}

void RouteSweep::visit(Fields& fields) { passes_->visit(fields); }

std::optional<Routes> RouteSweep::routes() && { return std::move(*passes_).routes(); }

}  // namespace poise
