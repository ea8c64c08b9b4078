#include "poise/traffic/route_sweep.hpp"

#include "traffic/balancer.hpp"
#include "traffic/route_book.hpp"
#include "traffic/route_editor.hpp"
#include "traffic/tune.hpp"
#include "traffic/workers.hpp"

namespace poise {
namespace {

struct Desk {
  Desk(const RoadModel& model, const Shortcuts& shortcuts)
      : search(shortcuts), editor(model.links, model.nodes.size()) {}

  RouteSearch search;
  RouteEditor editor;
  std::vector<Branch> offers;
  std::vector<Route> routes;
  Vector savings;
  Numbering kinds;
  Vector wanted;
};

// What a pass found for one batch of origins.
struct Findings {
  Forks forks;
  std::vector<Passage> passages;
  std::array<Index, batch_size + 1> first_passage{};
  std::vector<Forks::Place> pooled;
};

double cost_of(Slots links, In costs) {
  double even = 0;
  double odd = 0;
  Index k = 0;
  for (; k + 2 <= links.size(); k += 2) {
    even += costs[links[k]];
    odd += costs[links[k + 1]];
  }
  return even + odd + (k < links.size() ? costs[links[k]] : 0);
}

}  // namespace

class RouteSweep::Passes {
 public:
  Passes(const TrafficProblem& problem, const Routes& earlier)
      : problem_(problem),
        model_(problem.model()),
        shortcuts_(model_.hierarchy),
        workers_(model_.threads),
        book_(carried_over(model_, earlier)),
        flows_(model_.links.size()),
        waves_(earlier.origins.empty() ? std::clamp<Index>(model_.batches() / 2, 1, TUNE(WAVES, 16)) : 1),
        findings_(model_.batches()),
        least_(model_.batches()) {
    costs_ = costs_at(model_.perceived, earlier.origins.empty() ? flows_ : summed_flows(0, 1));
    concave_ = std::ranges::any_of(model_.perceived, &Delay::concave);
    if (TUNE(V, 0)) std::printf("edges %zu descent %zu core %zu\n", model_.hierarchy.edges(), model_.hierarchy.descent.size(), model_.hierarchy.core.size());
  }

  Work step(double target) {
    const double t0 = tnow();
    if (wave_ < waves_) {
      load();
      if (TUNE(V, 0)) std::printf("load %.4f\n", tnow() - t0);
    } else if (!balancer_) {
      survey(target);
      t_survey += tnow() - t0;
      if (balancer_ && gap_ <= TUNE(DONE, 0.95) * target) return end_pass(true);
    } else if (const bool done = balance(target); t_balance += tnow() - t0, done) {
      const double t1 = tnow();
      reroute();
      t_reroute += tnow() - t1;
      return end_pass(imbalance_ <= TUNE(POL, 0.1) * target && gap_ * std::min(1.0, gap_ / earlier_gap_) <= target);
    }
    return {.estimate = gap_};
  }

  [[nodiscard]] Vector candidate() {
    if (wave_ < waves_) return problem_.set()->center();
    return summed_ ? flows_ : summed_flows(0, 1);
  }

  std::optional<Routes> routes() && {
    if (wave_ < waves_) return std::nullopt;
    Routes routes{std::move(book_), {}};
    std::ranges::sort(routes.origins, {}, &RoutesFrom::origin);
    for (const auto [tail, head] : model_.links) {
      routes.link_ends.emplace_back(model_.id(tail), model_.id(head));
    }
    return routes;
  }

 private:
  double t_survey = 0, t_balance = 0, t_reroute = 0, t_pool = 0, t_price = 0;
  int rounds = 0;
  [[nodiscard]] Index count_from(Index first, Index stride) const {
    return (model_.batches() + stride - 1 - first) / stride;
  }

  // The link flows of every `stride`-th batch from the `first`.
  Vector summed_flows(Index first, Index stride) {
    Vector flows(flows_.size());
    const auto add = [&](Index k, Desk& /*desk*/, Out sums) {
      const Index batch = first + k * stride;
      for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
        add_link_flows(book_[batch * batch_size + lane], sums);
      }
    };
    workers_.accumulate(count_from(first, stride), flows, add, model_, shortcuts_);
    return flows;
  }

  void price() {
    const double t0 = tnow();
    shortcuts_.price(costs_);
    cheapest_link_ = poise::survey(costs_).least;
    t_price += tnow() - t0;
  }

  // Does the next few jobs of `count`, and returns whether they were the last.
  template <class Job>
  bool advance(Index count, const Job& job) {
    if (done_ == 0) price();
    const Index size = model_.hierarchy.edges() + 64 * model_.demand.size() / std::max<Index>(model_.batches(), 1);
    const Index jobs = std::min(count - done_, std::max((Index{1} << 24U) / (size + 1), 2 * static_cast<Index>(model_.threads)));
    workers_.run(jobs, [&](Index k, Desk& desk) { job(done_ + k, desk); }, model_, shortcuts_);
    done_ = done_ + jobs == count ? 0 : done_ + jobs;
    return done_ == 0;
  }

  Slots cheapest_route(Desk& desk, Index lane, Slot destination) const {
    const std::span<Slot> links = desk.search.route(lane, destination);
    const bool may_loop = cheapest_link_ <= 1e-12 * desk.search.distance(lane, destination);
    return may_loop ? desk.editor.without_loops(links) : links;
  }

  void load() {
    const auto job = [&](Index k, Desk& desk) { load_batch(wave_ + k * waves_, desk); };
    if (!advance(count_from(wave_, waves_), job)) return;
    add_scaled(flows_, 1, summed_flows(wave_, waves_), flows_);
    ++wave_;
    Vector expected(flows_.size());
    scale(std::pow(double(waves_) / wave_, TUNE(AHEAD, 0)), flows_, expected);
    costs_ = costs_at(model_.perceived, expected);
  }

  void load_batch(Index batch, Desk& desk) {
    model_.search_batch(batch, desk.search);
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      const Index origin = batch * batch_size + lane;
      RoutesFrom& from = book_[origin];
      std::vector<Slot>& added = desk.editor.added();
      added.clear();
      desk.routes.clear();
      for_each_routed_pair(model_, origin, from, [&](Slot destination, double demand, auto routes) {
        desk.routes.insert(desk.routes.end(), routes.begin(), routes.end());
        if (!routes.empty()) return;
        const Slots links = cheapest_route(desk, lane, destination);
        desk.routes.push_back({model_.id(destination), demand,
                               to_slot(from.links.size() + added.size()), to_slot(links.size())});
        added.insert(added.end(), links.begin(), links.end());
      });
      replace_routes(from, desk.routes, added);
    }
  }

  void survey(double target) {
    const double margin = std::max({8 * epsilon, TUNE(MT, 0.05) * target, TUNE(MI, 0) * imbalance_, gap_ < infinity ? TUNE(MG, 0) * gap_ : 0});
    slopes_.resize(costs_.size());
    if (done_ == 0) for (Index l = 0; l < costs_.size(); ++l) slopes_[l] = model_.perceived[l].tangent(flows_[l]).slope;
    const auto job = [&](Index batch, Desk& desk) { survey_batch(batch, margin, desk); };
    if (!advance(model_.batches(), job)) return;
    total_ = careful_sum(least_);
    const double excess = careful_dot(costs_, flows_) - total_;
    earlier_gap_ = gap_;
    gap_ = excess > 0 ? excess / total_ : 0;
    const double t0 = tnow();
    forks_.clear();
    for (Findings& found : findings_) forks_.absorb(found.forks, found.pooled);
    balancer_.emplace(forks_, model_.perceived, flows_);
    t_pool += tnow() - t0;
  }

  void survey_batch(Index batch, double margin, Desk& desk) {
    least_[batch] = model_.search_batch(batch, desk.search);
    Findings& found = findings_[batch];
    found.forks.clear();
    found.passages.clear();
    desk.savings.clear();
    desk.kinds.clear();
    desk.wanted.clear();
    double excess = 0, trips = 0;
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      const Index origin = batch * batch_size + lane;
      const RoutesFrom& from = book_[origin];
      for_each_routed_pair(model_, origin, from, [&](Slot destination, double demand, auto routes) {
        const double least = desk.search.distance(lane, destination);
        double held = infinity;
        for (const Route& route : routes) held = std::min(held, cost_of(from.links_of(route), costs_));
        desk.savings.push_back(held - least > margin * least ? held - least : 0);
        excess += demand * desk.savings.back();
        trips += demand;
      });
    }
    const double small = TUNE(MQ, 0) * excess / desk.savings.size();
    const double tiny = TUNE(MD, 0) * excess / trips;
    const double per_quantum = trips / (TUNE(QU, 16) * epsilon * least_[batch]);
    const double* saving = desk.savings.data();
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      const Index origin = batch * batch_size + lane;
      const RoutesFrom& from = book_[origin];
      for_each_routed_pair(model_, origin, from, [&](Slot destination, double demand, auto routes) {
        const double gain = *saving++;
        const bool add = gain * demand > small && gain > tiny;
        if (!add && routes.size() == 1) return;
        double* wanted = nullptr;
        if (routes.size() == 1 && TUNE(K, 0) > 0) {
          const Slot kind = desk.kinds.add(static_cast<std::uint64_t>(std::min(gain * per_quantum, 1e18)));
          if (kind == desk.wanted.size()) desk.wanted.push_back(NAN);
          wanted = &desk.wanted[kind];
          if (*wanted <= 0) return;
        }
        desk.offers.clear();
        for (const Route& route : routes) desk.offers.push_back({0, from.links_of(route), route.flow});
        if (add) desk.offers.push_back({0, cheapest_route(desk, lane, destination), 0});
        const Index before = found.passages.size();
        desk.editor.split(desk.offers, demand, to_slot(static_cast<Index>(routes.data() - from.routes.data())),
                          found.forks, found.passages);
        if (!wanted) return;
        if (std::isnan(*wanted)) {
          *wanted = 0;
          for (Index k = before; k < found.passages.size(); ++k) {
            const Index b = found.forks.branches(found.passages[k].place.fork).start;
            const Slots l0 = found.forks.links(b), l1 = found.forks.links(b + 1);
            *wanted = std::max(*wanted, TUNE(K, 0) * std::abs(cost_of(l0, costs_) - cost_of(l1, costs_)) / (1e-300 + cost_of(l0, slopes_) + cost_of(l1, slopes_)));
          }
        }
        *wanted -= demand;
      });
      found.first_passage[lane + 1] = found.passages.size();
    }
  }

  // Returns whether the forks are balanced well enough for this pass.
  bool balance(double target) {
    const double goal = std::max(TUNE(INNER, 0.01) * gap_, TUNE(FLOOR, 0.05) * std::max(target, epsilon));
    const double pass = static_cast<double>(model_.batches() * model_.hierarchy.edges() + 32 * model_.demand.size() + 4096);
    const double budget = allowance_ * pass;
    for (const Index pause = balancer_->work() + (1U << 23U); balancer_->work() < pause;) {
      const double excess = balancer_->round();
      ++rounds;
      imbalance_ = excess > 0 ? excess / total_ : 0;
      if (TUNE(V, 0) > 1) std::printf("  %.2e\n", imbalance_);
      if (imbalance_ <= goal) return true;
      if (static_cast<double>(balancer_->work()) < budget) continue;
      if (imbalance_ > TUNE(GROW, 0.1) * gap_) allowance_ = std::min(2 * allowance_, 1024.0);
      return true;
    }
    return false;
  }

  void reroute() {
    const Allotment allotment(forks_, balancer_->branch_flows());
    std::atomic<bool> whole = true;
    const auto job = [&](Index batch, Desk& desk) {
      if (!reroute_batch(batch, allotment, desk)) whole = false;
    };
    workers_.run(model_.batches(), job, model_, shortcuts_);
    balancer_->write_link_flows(flows_);
    summed_ = false;
    if (!whole || concave_) sum_flows();
    if (TUNE(V, 0) && !whole) std::printf("loops\n");
  }

  bool reroute_batch(Index batch, const Allotment& allotment, Desk& desk) {
    Findings& found = findings_[batch];
    for (Passage& passage : found.passages) {
      const Forks::Place pooled = found.pooled[passage.place.fork];
      passage.place = {pooled.fork, pooled.offset + passage.place.offset};
    }
    bool whole = true;
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      const Index origin = batch * batch_size + lane;
      RoutesFrom& from = book_[origin];
      const Passage* next = found.passages.data() + found.first_passage[lane];
      const Passage* const end = found.passages.data() + found.first_passage[lane + 1];
      if (next == end) continue;
      desk.editor.added().clear();
      desk.routes.clear();
      for_each_routed_pair(model_, origin, from, [&](Slot, double demand, auto routes) {
        const Passage* const first = next;
        while (next != end && &from.routes[next->route] == routes.data()) ++next;
        if (next == first) {
          for (const Route& route : routes) desk.routes.push_back(route);
        } else {
          whole &= desk.editor.splice(from, routes, demand, {first, next}, forks_, allotment, desk.routes);
        }
      });
      replace_routes(from, desk.routes, desk.editor.added());
    }
    return whole;
  }

  void sum_flows() {
    if (!summed_) flows_ = summed_flows(0, 1);
    summed_ = true;
  }

  Work end_pass(bool polished) {
    if (TUNE(V, 0)) {
      Index passages = 0, local = 0, routes = 0;
      for (auto& f : findings_) passages += f.passages.size(), local += f.forks.size();
      for (auto& f : book_) routes += f.routes.size();
      std::printf("gap %.1e pass %6zu local %6zu forks %5u br %5zu routes %.3f rounds %3d -> %.1e | price %.4f survey %.4f pool %.4f bal %.4f rer %.4f %s\n", gap_, passages, local, forks_.size(), forks_.flows().size(), 1.0 * routes / model_.demand.size(), rounds, imbalance_, t_price, t_survey - t_price - t_pool, t_pool, t_balance, t_reroute, polished ? "*" : "");
      t_survey = t_balance = t_reroute = t_pool = t_price = rounds = 0;
    }
    balancer_.reset();
    if (polished) sum_flows();
    costs_ = costs_at(model_.perceived, flows_);
    return {.calls = 1, .estimate = gap_, .polished = polished};
  }

  const TrafficProblem& problem_;
  const RoadModel& model_;
  Shortcuts shortcuts_;
  Workers<Desk> workers_;

  RouteBook book_;
  Vector flows_;
  Vector costs_, slopes_;
  bool summed_ = true;
  bool concave_ = false;
  Index waves_;
  Index wave_ = 0;
  double gap_ = infinity;
  double earlier_gap_ = infinity;
  double imbalance_ = 0;
  double allowance_ = TUNE(BUDGET, 1);

  Index done_ = 0;
  double cheapest_link_ = 0;
  std::vector<Findings> findings_;
  Vector least_;
  double total_ = 0;
  Forks forks_;
  std::optional<Balancer> balancer_;
};

RouteSweep::RouteSweep(const TrafficProblem& problem, const Routes& earlier)
    : passes_(std::make_unique<Passes>(problem, earlier)) {}

RouteSweep::~RouteSweep() = default;

Work RouteSweep::step(double target) { return passes_->step(target); }

std::vector<Candidate> RouteSweep::candidates() const {
  return {{PointKind::last, passes_->candidate()}};
}

std::optional<Routes> RouteSweep::routes() && { return std::move(*passes_).routes(); }

}  // namespace poise
