#include "traffic/router.hpp"

namespace poise {
namespace {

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

Router::Router(const RoadModel& model, const Routes& earlier)
    : model_(model),
      book_(carried_over(model, earlier)),
      shortcuts_(model.hierarchy),
      workers_(model.threads),
      findings_(model.batches()),
      least_(model.batches()) {}

Index Router::count(Batches batches) const {
  return (model_.batches() + batches.stride - 1 - batches.first) / batches.stride;
}

Vector Router::link_flows(Batches batches) {
  Vector flows(model_.links.size());
  const auto add = [&](Index k, Desk& /*desk*/, Out sums) {
    const Index batch = batches.first + k * batches.stride;
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      add_link_flows(book_[batch * batch_size + lane], sums);
    }
  };
  workers_.accumulate(count(batches), flows, add, model_, shortcuts_);
  return flows;
}

template <class Job>
bool Router::advance(Batches batches, In costs, const Job& job) {
  if (done_ == 0) {
    shortcuts_.price(costs);
    cheapest_link_ = poise::survey(costs).least;
  }
  constexpr Index stretch = 1U << 23U;  // edges, or links of routes: a hundredth of a second or two
  const Index enough = stretch * model_.batches() / (model_.pass_work() + 1) + 1;
  const Index jobs = std::min(count(batches) - done_, enough * static_cast<Index>(model_.threads));
  const auto next = [&](Index k, Desk& desk) {
    job(batches.first + (done_ + k) * batches.stride, desk);
  };
  workers_.run(jobs, next, model_, shortcuts_);
  done_ = done_ + jobs == count(batches) ? 0 : done_ + jobs;
  return done_ == 0;
}

Slots Router::cheapest_route(Desk& desk, Index lane, Slot destination) const {
  const std::span<Slot> links = desk.search.route(lane, destination);
  const bool may_loop = cheapest_link_ <= 1e-12 * desk.search.distance(lane, destination);
  return may_loop ? desk.editor.without_loops(links) : links;
}

bool Router::load(Batches batches, In costs) {
  return advance(batches, costs, [&](Index batch, Desk& desk) {
    model_.search_batch(batch, desk.search);
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      load_origin(batch * batch_size + lane, desk);
    }
  });
}

void Router::load_origin(Index origin, Desk& desk) {
  RoutesFrom& from = book_[origin];
  std::vector<Slot>& added = desk.editor.added();
  added.clear();
  desk.routes.clear();
  for_each_routed_pair(model_, origin, from, [&](Slot destination, double demand, auto routes) {
    for (const Route& route : routes) desk.routes.push_back(route);
    if (!routes.empty()) return;
    const Slots links = cheapest_route(desk, origin % batch_size, destination);
    desk.routes.push_back({model_.id(destination), demand,
                           to_slot(from.links.size() + added.size()), to_slot(links.size())});
    added.insert(added.end(), links.begin(), links.end());
  });
  replace_routes(from, desk.routes, added);
}

bool Router::survey(In costs, double margin) {
  const auto job = [&](Index batch, Desk& desk) { survey_batch(batch, costs, margin, desk); };
  if (!advance({}, costs, job)) return false;
  forks_.clear();
  for (Findings& found : findings_) forks_.absorb(found.forks, found.pooled);
  return true;
}

// Notes what each pair of the batch would save on its cheapest route, and returns the mean.
double Router::measure_savings(Index batch, In costs, double margin, Desk& desk) const {
  desk.savings.clear();
  for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
    const Index origin = batch * batch_size + lane;
    const RoutesFrom& from = book_[origin];
    for_each_routed_pair(model_, origin, from, [&](Slot destination, double demand, auto routes) {
      const double least = desk.search.distance(lane, destination);
      double held = infinity;
      for (const Route& route : routes) held = std::min(held, cost_of(from.links_of(route), costs));
      desk.savings.push_back(held - least > margin * least ? demand * (held - least) : 0);
    });
  }
  return sum(desk.savings) / static_cast<double>(desk.savings.size());
}

void Router::survey_batch(Index batch, In costs, double margin, Desk& desk) {
  least_[batch] = model_.search_batch(batch, desk.search);
  // Most small savings vanish once the pairs with large ones have balanced the same forks.
  const double worthwhile = 0.2 * measure_savings(batch, costs, margin, desk);
  const double* saving = desk.savings.data();
  Findings& found = findings_[batch];
  found.forks.clear();
  for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
    const Index origin = batch * batch_size + lane;
    const RoutesFrom& from = book_[origin];
    found.passages[lane].clear();
    for_each_routed_pair(model_, origin, from, [&](Slot destination, double demand, auto routes) {
      const bool gains = *saving++ > worthwhile;
      if (!gains && routes.size() == 1) return;
      desk.offers.clear();
      for (const Route& route : routes)
        desk.offers.push_back({0, from.links_of(route), route.flow});
      if (gains) desk.offers.push_back({0, cheapest_route(desk, lane, destination), 0});
      const auto first_route = static_cast<Slot>(routes.data() - from.routes.data());
      desk.editor.split(desk.offers, demand, first_route, found.forks, found.passages[lane]);
    });
  }
}

bool Router::reroute(In branch_flows) {
  const Allotment allotment(forks_, branch_flows);
  std::atomic<bool> whole = true;
  const auto job = [&](Index batch, Desk& desk) {
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      if (!reroute_origin(batch * batch_size + lane, allotment, desk)) whole = false;
    }
  };
  workers_.run(model_.batches(), job, model_, shortcuts_);
  return whole;
}

bool Router::reroute_origin(Index origin, const Allotment& allotment, Desk& desk) {
  Findings& found = findings_[origin / batch_size];
  std::vector<Passage>& passages = found.passages[origin % batch_size];
  if (passages.empty()) return true;
  for (Passage& passage : passages) {
    const Forks::Place pooled = found.pooled[passage.place.fork];
    passage.place = {pooled.fork, pooled.offset + passage.place.offset};
  }
  RoutesFrom& from = book_[origin];
  desk.editor.added().clear();
  desk.routes.clear();
  bool whole = true;
  auto next = passages.cbegin();
  for_each_routed_pair(model_, origin, from, [&](Slot /*destination*/, double demand, auto routes) {
    const auto first = next;
    while (next != passages.cend() && &from.routes[next->route] == routes.data()) ++next;
    if (next == first) {
      for (const Route& route : routes) desk.routes.push_back(route);
    } else {
      whole &=
          desk.editor.splice(from, routes, demand, {first, next}, forks_, allotment, desk.routes);
    }
  });
  replace_routes(from, desk.routes, desk.editor.added());
  return whole;
}

}  // namespace poise
