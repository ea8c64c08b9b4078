#include "traffic/router.hpp"

#include <thread>
#include <utility>

namespace poise {

Router::Router(const RoadModel& model, const Demand& demand)
    : model_(model),
      demand_(demand),
      shortcuts_(model.hierarchy),
      workers_(model.threads),
      findings_(model.batches()),
      least_(model.batches()) {}

Index Router::count(Batches batches) const {
  return (model_.batches() + batches.stride - 1 - batches.first) / batches.stride;
}

// Another thread may be changing the next batch.
Lookahead Router::after(Index origin) const {
  const bool last = (origin + 1) % batch_size == 0 || origin + 1 == book_.size();
  return Lookahead(book_[last ? origin : origin + 1]);
}

Vector Router::link_flows(Batches batches) {
  Vector flows(model_.links.size());
  const auto add = [&](Index k, Desk& /*desk*/, Out sums) {
    const Index batch = batches.first + k * batches.stride;
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      add_link_flows(book_[batch * batch_size + lane], sums);
    }
  };
  workers_.accumulate(count(batches), flows, add, model_, demand_, shortcuts_);
  return flows;
}

template <class Job>
bool Router::advance(Batches batches, In costs, const Job& job) {
  if (done_ == 0) shortcuts_.price(costs);
  constexpr Index stretch = 1U << 23U;  // edges, or links of bushes: a hundredth of a second or two
  const Index enough = stretch * model_.batches() / (model_.pass_work(demand_.pairs()) + 1) + 1;
  const Index jobs = std::min(count(batches) - done_, enough * static_cast<Index>(model_.threads));
  const auto next = [&](Index k, Desk& desk) {
    job(batches.first + (done_ + k) * batches.stride, desk);
  };
  workers_.run(jobs, next, model_, demand_, shortcuts_);
  done_ = done_ + jobs == count(batches) ? 0 : done_ + jobs;
  return done_ == 0;
}

bool Router::load(Batches batches, In costs) {
  return advance(batches, costs, [&](Index batch, Desk& desk) {
    model_.search_batch(batch, demand_, desk.search);
    desk.cheapest.turn_to_search(costs);
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      const Index origin = batch * batch_size + lane;
      desk.cheapest.from(origin);
      desk.editor.complete(origin, book_[origin], desk.cheapest);
    }
  });
}

// Takes in the batches that are ready, in order.
void Router::pool() {
  for (; pooled_ < findings_.size(); ++pooled_) {
    std::unique_lock lock(mutex_);
    const std::optional<Forks> next = std::exchange(findings_[pooled_].forks, std::nullopt);
    lock.unlock();
    if (!next) return;
    forks_.absorb(*next, findings_[pooled_].pooled);
    segments_.extend(forks_, model_.links.size());
  }
}

bool Router::survey(In costs, Worthwhile worthwhile) {
  if (done_ == 0) {
    forks_.clear();
    segments_ = {};
    pooled_ = 0;
  }
  // The thread that is to balance the forks pools them as it goes, so they stay in its cache.
  const std::thread::id caller = std::this_thread::get_id();
  const bool done = advance({}, costs, [&](Index batch, Desk& desk) {
    least_[batch] = model_.search_batch(batch, demand_, desk.search);
    desk.cheapest.turn_to_search(costs);
    Forks forks;
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      const Index origin = batch * batch_size + lane;
      desk.finder.find(origin, book_[origin], after(origin), costs, worthwhile, forks,
                       findings_[batch].passages[lane]);
    }
    std::unique_lock lock(mutex_);
    findings_[batch].forks = std::move(forks);
    lock.unlock();
    if (std::this_thread::get_id() == caller) pool();
  });
  pool();
  return done;
}

bool Router::reroute(In branch_flows) {
  const Allotment allotment(forks_, branch_flows);
  std::atomic<bool> whole = true;
  const auto job = [&](Index batch, Desk& desk) {
    for (Index lane = 0; lane < model_.batch(batch).size(); ++lane) {
      if (!reroute_origin(batch * batch_size + lane, allotment, desk)) whole = false;
    }
  };
  workers_.run(model_.batches(), job, model_, demand_, shortcuts_);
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
  return desk.editor.reroute(origin, book_[origin], after(origin), passages, forks_, allotment);
}

}  // namespace poise
