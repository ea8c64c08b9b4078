#include "poise/traffic/traffic_problem.hpp"

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "poise/core/digest.hpp"
#include "poise/core/interrupt.hpp"
#include "traffic/bush_editor.hpp"
#include "traffic/workers.hpp"

namespace poise {
namespace {

// Calls `body(range)` for `batches` at a time, and heeds interrupts in between.
template <class Body>
void in_stretches(Index batches, Index at_once, const Body& body) {
  for (Index first = 0; first < batches; first += at_once) {
    if (first > 0) heed_interrupt();
    body(Range{first, std::min(at_once, batches - first)});
  }
}

// Calls `job(batch, search)` for each of so many batches, with searches at these costs.
template <class Job>
void search_batches(const RoadModel& model, In costs, Index batches, const Job& job) {
  Shortcuts shortcuts(model.hierarchy);
  shortcuts.price(costs);
  Workers<RouteSearch> workers(model.threads);
  in_stretches(batches, model.stretch() * static_cast<Index>(model.threads), [&](Range some) {
    const auto next = [&](Index k, RouteSearch& search) { job(some.start + k, search); };
    workers.run(some.size, next, shortcuts);
  });
}

struct Loader {
  Loader(const RoadModel& model, const Shortcuts& shortcuts)
      : search(shortcuts), cheapest(model, search), editor(model, model.demand) {}

  RouteSearch search;
  CheapestPath cheapest;
  BushEditor editor;
};

class LinkFlows final : public Set {
 public:
  explicit LinkFlows(std::shared_ptr<const RoadModel> model) : model_(std::move(model)) {}

  [[nodiscard]] Index dim() const override { return model_->links.size(); }

  [[nodiscard]] double violation(In x) const override {
    const RoadModel& model = *model_;
    Vector surplus(model.hierarchy.up.size());
    for (Index link = 0; link < x.size(); ++link) {
      surplus[model.arcs[link].tail] -= x[link];
      surplus[model.arcs[link].head] += x[link];
    }
    for (Index origin = 0; origin < model.origins.size(); ++origin) {
      model.demand.for_each_pair(origin, [&](Slot sink, double demand) {
        surplus[model.source(origin)] += demand;
        surplus[sink] -= demand;
      });
    }
    const Survey found = survey(surplus);
    const double worst = std::max({found.most, -found.least, -survey(x).least});
    // With no projection to remove it, the rounding of so many flows must count as none.
    return worst <= 1e-11 * model.total_demand ? 0 : worst / model.total_demand;
  }

  void project(In /*point*/, Out /*nearest*/) const override {
    refuse(
        "link flows have no quick projection; use the method 'auto' or 'conditional-gradient', "
        "from flows that carry the demand");
  }

  std::optional<double> linear_min(In g, Out y) const override {
    if (const Survey found = survey(g); !found.finite || found.least < 0) return std::nullopt;
    const RoadModel& model = *model_;
    Shortcuts shortcuts(model.hierarchy);
    shortcuts.price(g);
    Vector least(model.batches());
    Vector flows(dim());
    const auto load = [&](Index batch, Loader& loader, Out sums) {
      least[batch] = model.search_batch(batch, model.demand, loader.search);
      loader.cheapest.turn_to_search(g);
      for (Index lane = 0; lane < model.batch(batch).size(); ++lane) {
        Bush tree;
        loader.cheapest.from(batch * batch_size + lane);
        loader.editor.complete(batch * batch_size + lane, tree, loader.cheapest);
        add_link_flows(tree, sums);
      }
    };
    // The order of the sums follows the stretches, which therefore cannot follow the threads.
    Workers<Loader> workers(model.threads);
    in_stretches(least.size(), std::max<Index>(model.stretch() / 2, 2), [&](Range some) {
      const auto next = [&](Index k, Loader& loader, Out sums) {
        load(some.start + k, loader, sums);
      };
      workers.accumulate(some.size, flows, next, model, shortcuts);
    });
    copy(flows, y);
    return careful_sum(least);
  }

  [[nodiscard]] double diameter() const override {
    return model_->total_demand * std::sqrt(static_cast<double>(dim()));
  }

  /// Every trip on a route that is cheapest in an empty network.
  [[nodiscard]] Vector center() const override {
    Vector flows(dim());
    linear_min(costs_at(model_->perceived, flows), flows);
    return flows;
  }

 private:
  std::shared_ptr<const RoadModel> model_;
};

class TravelCost final : public Loss {
 public:
  TravelCost(const RoadModel& model, const Set& set)
      : model_(model), set_(set), costs_(set.dim()) {}

  void query(In x, Index /*round*/) override { costs_ = costs_at(model_.perceived, x); }
  double value(In y) override { return careful_dot(costs_, y); }
  void gradient(In /*y*/, Out g) override { copy(costs_, g); }
  bool best_response(Out y) override { return set_.linear_min(costs_, y).has_value(); }
  [[nodiscard]] In summary() const override { return costs_; }
  void restore(In summary) override { copy(summary, costs_); }
  [[nodiscard]] bool averages() const override { return true; }

 private:
  const RoadModel& model_;
  const Set& set_;
  Vector costs_;
};

double least_total_cost(const RoadModel& model, In costs) {
  Vector least(model.batches());
  search_batches(model, costs, least.size(), [&](Index batch, RouteSearch& search) {
    least[batch] = model.search_batch(batch, model.demand, search);
  });
  return careful_sum(least);
}

}  // namespace

TrafficProblem::TrafficProblem(const RoadNetwork& network, std::span<const Trips> trips,
                               Principle principle, int threads)
    : model_(std::make_shared<RoadModel>(network, trips, principle, threads)),
      set_(std::make_shared<LinkFlows>(model_)) {}

Traits TrafficProblem::traits() const {
  return {.offers = {.best_response = true}, .constants = {.monotone = Monotone::gradient}};
}

std::unique_ptr<Loss> TrafficProblem::make_loss() const {
  return std::make_unique<TravelCost>(*model_, *set_);
}

Certificate TrafficProblem::certify(In flows) const {
  check_vector(flows, set_->dim(), "the flows");
  if (const double violation = set_->violation(flows); violation > 0) {
    refuse("the flows do not carry the demand: a relative ", to_text(violation, 3),
           " of it is lost or gained at a node");
  }
  const Vector costs = costs_at(model_->perceived, flows);
  const double least = least_total_cost(*model_, costs);
  const double excess = careful_dot(costs, flows) - least;
  // Flows that balance and yet pay less than the least have swapped some trips' destinations.
  if (survey(costs).most >= Delay::ceiling || excess < -1e-11 * least) return {};
  // The roundings of the costs, and of their sums along routes, largely cancel over many trips.
  constexpr double rounding = 4 * epsilon;
  const double objective = integral(model_->perceived, flows, costs);
  const double slack = rounding * (least + objective);
  return {.value = (excess > 0 ? excess / least : 0) + rounding,
          .floor = 4 * rounding,
          .optimum = Interval{objective - std::max(excess, 0.0) - slack, objective + slack}};
}

std::uint64_t TrafficProblem::fingerprint() const {
  const RoadModel& model = *model_;
  return Digest()
      .add_all(model.links)
      .add_all(model.perceived)
      .add_all(model.hierarchy.sink)
      .add(model.hierarchy.terminals)
      .add_all(model.origins)
      .add_all(model.demand.sinks.first)
      .add_all(model.demand.sinks.items)
      .add_all(model.demand.trips)
      .value();
}

Vector TrafficProblem::costs(In flows) const {
  check_vector(flows, set_->dim(), "the flows");
  return costs_at(model_->paid(), flows);
}

double TrafficProblem::beckmann(In flows) const {
  return integral(model_->paid(), flows, costs(flows));
}

Vector skims(const RoadNetwork& network, std::span<const NodeId> zones, In link_costs,
             int threads) {
  const Index count = zones.size();
  if (count > most_skimmed_zones) {
    refuse("there are ", count, " zones, and skims are limited to ", most_skimmed_zones);
  }
  check_vector(link_costs, network.links.size(), "the costs of the links");
  if (survey(link_costs).least < 0) refuse("the costs of the links cannot be negative");
  std::vector<Trips> named;
  for (const NodeId zone : zones) named.push_back({zone, zone, 0});
  const RoadModel model(network, named, Principle::user_equilibrium, threads);
  std::vector<Slot> nodes;
  for (const NodeId zone : zones) nodes.push_back(model.node(zone));

  Vector table(count * count);
  const auto skim = [&](Index batch, RouteSearch& search) {
    const Index first = batch * batch_size;
    const Slots origins = Slots(nodes).subspan(first, std::min(batch_size, count - first));
    search.run(origins);
    for (Index lane = 0; lane < origins.size(); ++lane) {
      double* cell = &table[(first + lane) * count];
      for (const Slot zone : nodes)
        *cell++ = zone == origins[lane] ? 0 : search.from(lane)(model.hierarchy.sink[zone]);
    }
  };
  search_batches(model, link_costs, (count + batch_size - 1) / batch_size, skim);
  return table;
}

}  // namespace poise
