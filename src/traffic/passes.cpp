#include "traffic/passes.hpp"

namespace poise {
namespace {

constexpr Index most_patience = 1024;
constexpr Index most_idle_passes = 30;

}  // namespace

Passes::Passes(const RoadModel& model, const Demand& demand)
    : model_(model),
      demand_(demand),
      concave_(std::ranges::any_of(model.perceived, &Delay::concave)),
      router_(model, demand),
      flows_(model.links.size()),
      costs_(flows_.size()) {}

void Passes::start_from(RouteBook book, Index waves) {
  router_.book() = std::move(book);
  loading_ = std::make_unique<Loading>(model_, router_, waves);
}

Work Passes::step(double target) {
  target = std::max(target, 12 * epsilon);
  if (phase_ == Phase::load) {
    if (load()) phase_ = Phase::survey;
  } else if (phase_ == Phase::survey) {
    if (survey(target)) phase_ = Phase::pool;
  } else if (phase_ == Phase::pool) {
    if (pass_.gap + 4 * epsilon <= target && !certified_) return end_pass(true);
    balancer_ = std::make_unique<Balancer>(router_.loads(flows_), model_.threads);
    phase_ = Phase::balance;
  } else if (phase_ == Phase::balance) {
    if (balance(target)) phase_ = Phase::reroute;
  } else {
    if (pass_.imbalance > target) balancer_->keep_offers();
    reroute();
    // A certificate costs a search, so it is asked for only if the trend says that it will do.
    const double next_gap = pass_.gap * std::min(1.0, pass_.gap / gap_);
    return end_pass(pass_.imbalance <= 0.1 * target && next_gap <= target);
  }
  return {.estimate = gap_};
}

void Passes::visit(Fields& fields) {
  if (!fields.present("loaded", loaded())) return;
  if (fields.loading()) phase_ = Phase::survey;
  visit_routes(fields, model_, router_.book());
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

bool Passes::load() {
  if (!loading_->step()) return false;
  flows_ = loading_->flows();
  costs_ = costs_at(model_.perceived, flows_);
  loading_.reset();
  return true;
}

bool Passes::survey(double target) {
  // A new way is offered only if it saves a fair share of the gap. Most small savings vanish once
  // the trips with large ones have balanced the same links.
  const double margin = std::max({4 * epsilon, 0.05 * target, gap_ < 1 ? 0.1 * gap_ : 0});
  const double excess = careful_dot(costs_, flows_) * std::min(gap_, 0.2);
  const double saving = 0.3 * excess / static_cast<double>(demand_.pairs() + 1);
  if (!router_.survey(costs_, {margin, saving})) return false;
  pass_ = {.least = router_.least_total_cost()};
  pass_.gap = pass_.fraction(careful_dot(costs_, flows_) - pass_.least);
  return true;
}

// Does a short stretch of rounds, and returns whether they are enough for this pass: the forks are
// far nearer to balance than the whole network is, or the work allowed is used up.
bool Passes::balance(double target) {
  // Forks that creep along a flat valley can look balanced. If the gap has stuck, they must be.
  const bool stuck = pass_.gap > 0.9 * least_gap_;
  // While the gap falls slowly it is new routes that are wanted, and a rough balance will do.
  const double share = std::max(0.02, std::min(0.1, 0.5 * pass_.gap / gap_));
  const auto goal_at = [&](double part) {
    return stuck ? 1e-4 * target : std::max(part * std::min(pass_.gap, 1.0), 0.05 * target);
  };
  const Index pass_work = model_.pass_work(demand_.pairs());
  const Index allowed = patience_ * (pass_work / 2 + 4096);
  for (const Index pause = balancer_->work() + (1U << 22U); balancer_->work() < pause;) {
    // Near the end few routes are missing, so a finer balance saves a pass, while it comes cheaply.
    const bool fine = pass_.gap < 1e-7 && 4 * balancer_->work() < pass_work;
    const double goal = goal_at(fine ? 5e-4 : share);
    pass_.imbalance = pass_.fraction(balancer_->round(0.2 * goal * pass_.least));
    if (pass_.imbalance <= goal) return true;
    if (balancer_->work() < allowed) continue;
    if (pass_.imbalance > 0.1 * pass_.gap) patience_ = std::min(2 * patience_, most_patience);
    return true;
  }
  return false;
}

void Passes::reroute() {
  const bool whole = router_.reroute(balancer_->branch_flows());
  balancer_->write_link_flows(flows_);
  summed_ = false;
  // What rounding leaves on a link matters if its cost is concave, or progress has stopped.
  if (!whole || concave_ || idle_passes_ > 0) sum_flows();
}

// The link flows are kept up step by step, and so drift from those of the routes by rounding.
void Passes::sum_flows() {
  if (!summed_) flows_ = router_.link_flows({});
  summed_ = true;
}

Work Passes::end_pass(bool polished) {
  certified_ = polished && !balancer_;
  balancer_.reset();
  phase_ = Phase::survey;
  if (polished) {
    sum_flows();
    router_.rest();  // a certificate comes next, with searches of its own
  }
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

}  // namespace poise
