#include "traffic/router.hpp"

namespace poise {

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
  if (done_ == 0) shortcuts_.price(costs);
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

bool Router::load(Batches batches, In costs) {
  return advance(batches, costs, [&](Index batch, Desk& desk) {
    model_.search_batch(batch, desk.search);
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      const Index origin = batch * batch_size + lane;
      desk.cheapest.from(origin, costs);
      desk.editor.complete(origin, book_[origin], desk.cheapest);
    }
  });
}

bool Router::survey(In costs, Worthwhile worthwhile) {
  const auto job = [&](Index batch, Desk& desk) {
    least_[batch] = model_.search_batch(batch, desk.search);
    Findings& found = findings_[batch];
    found.forks.clear();
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      const Index origin = batch * batch_size + lane;
      desk.finder.find(origin, book_[origin], costs, worthwhile, found.forks, found.passages[lane]);
    }
  };
  if (!advance({}, costs, job)) return false;
  forks_.clear();
  for (Findings& found : findings_) forks_.absorb(found.forks, found.pooled);
  return true;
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
    if (passage.link != no_slot) continue;
    const Forks::Place pooled = found.pooled[passage.place.fork];
    passage.place = {pooled.fork, pooled.offset + passage.place.offset};
  }
  return desk.editor.reroute(origin, book_[origin], passages, forks_, allotment);
}

}  // namespace poise
