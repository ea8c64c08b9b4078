#pragma once

#include "traffic/branch_loads.hpp"
#include "traffic/bush_editor.hpp"
#include "traffic/route_book.hpp"
#include "traffic/workers.hpp"

namespace poise {

/// Keeps the bush of every origin, and does the parts of a pass that go origin by origin. Batches
/// of origins are shared among threads, and no result depends on how.
class Router final {
 public:
  /// Every `stride`-th batch from the `first`.
  struct Batches {
    Index first = 0;
    Index stride = 1;
  };

  /// The model and the demand must outlive this.
  Router(const RoadModel& model, const Demand& demand);

  /// It must be given a bush for each origin.
  [[nodiscard]] RouteBook& book() { return book_; }
  [[nodiscard]] Vector link_flows(Batches batches);

  /// These two do a short stretch of their work, and return whether it was the last. Call them with
  /// the same arguments until then.
  ///
  /// `load` puts each pair that has no route on a cheap one. `survey` finds the forks among the
  /// routes held and those that are cheaper.
  bool load(Batches batches, In costs);
  bool survey(In costs, Worthwhile worthwhile);

  /// What the latest survey found: the forks, which it gives up, amid these flows on the links; and
  /// the cost of all trips on the cheapest routes.
  [[nodiscard]] BranchLoads loads(In link_flows) {
    return {std::move(segments_), forks_.flows(), model_.perceived, link_flows};
  }
  [[nodiscard]] double least_total_cost() const { return careful_sum(least_); }

  /// Gives the forks' branches these flows. Returns false if that closed a cycle, whose links then
  /// carry less than the branches do.
  bool reroute(In branch_flows);

  /// Frees the memory for searches, between passes.
  void rest() {
    workers_.dismiss();
    shortcuts_.clear();
  }

 private:
  struct Desk {
    Desk(const RoadModel& model, const Demand& demand, const Shortcuts& shortcuts)
        : search(shortcuts),
          cheapest(model, search),
          finder(model, cheapest),
          editor(model, demand) {}

    RouteSearch search;
    CheapestPath cheapest;
    ForkFinder finder;
    BushEditor editor;
  };

  /// What a survey found for one batch.
  struct Findings {
    /// Until they are pooled.
    std::optional<Forks> forks;
    /// Where each of those lies in the forks of all batches.
    std::vector<Forks::Place> pooled;
    std::array<std::vector<Passage>, batch_size> passages;
  };

  [[nodiscard]] Index count(Batches batches) const;
  [[nodiscard]] Lookahead after(Index origin) const;
  template <class Job>
  bool advance(Batches batches, In costs, const Job& job);
  void pool();
  bool reroute_origin(Index origin, const Allotment& allotment, Desk& desk);

  const RoadModel& model_;
  const Demand& demand_;
  RouteBook book_;
  Shortcuts shortcuts_;
  Workers<Desk> workers_;
  Index done_ = 0;
  std::vector<Findings> findings_;
  Vector least_;
  Forks forks_;
  Segments segments_;
  std::mutex mutex_;
  /// How many batches have been pooled.
  Index pooled_ = 0;
};

}  // namespace poise
