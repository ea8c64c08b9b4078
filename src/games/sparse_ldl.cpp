#include "games/sparse_ldl.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/dispatch.hpp"
#include "core/parallel.hpp"

namespace poise {
namespace {

// In multiplications: what makes a task, a factorisation worth threads, and a piece of one.
constexpr double task_work = 5e5;
constexpr double team_work = 1e7;
constexpr double piece_work = 5e7;

}  // namespace

SparseLdl::SparseLdl(const LdlPattern& pattern, int threads)
    : pattern_(pattern),
      kernels_(kernels<PanelKernels>()),
      pivots_(pattern.places().size()),
      ordered_(pivots_.size()) {
  Index size = 0;
  Index tallest = 0;
  panels_.reserve(pattern.panels());
  for (Index k = 0; k < pattern.panels(); ++k) {
    const std::span<const Number> rows = pattern.rows(k);
    const Index stride = (rows.size() + 3) / 4 * 4;
    panels_.push_back(
        {rows.data(), pattern.width(k), rows.size(), stride, nullptr, &pivots_[rows.front()]});
    size += pattern.width(k) * stride;
    tallest = std::max(tallest, stride);
  }
  values_ = make_buffer<double>(size);
  double* next = values_.get();
  for (Panel& panel : panels_) {
    panel.values = next;
    next += panel.width * panel.stride;
  }
  plan_tasks(list_updates());
  double work = 0;
  for (const Task& task : tasks_) work += task.work;
  workers_.resize(work < team_work ? 1 : std::min<Index>(threads, tasks_.size()),
                  {std::vector<Number>(pivots_.size()), Vector(4 * tallest)});
}

std::vector<SparseLdl::Number> SparseLdl::list_updates() {
  std::vector<Number> owners;
  owners.reserve(pivots_.size());
  for (Number k = 0; k < panels_.size(); ++k) owners.insert(owners.end(), panels_[k].width, k);
  const auto for_each_update = [&](const auto& take) {
    for (auto k = static_cast<Number>(panels_.size()); k-- > 0;) {
      const Panel& panel = panels_[k];
      for (auto to = static_cast<Number>(panel.height), from = to; to > panel.width; to = from) {
        const Number target = owners[panel.rows[to - 1]];
        while (owners[panel.rows[from - 1]] == target) --from;
        take(target, Update{k, from, to});
      }
    }
  };
  update_starts_.resize(panels_.size() + 1);
  for_each_update([&](Number target, Update) { ++update_starts_[target]; });
  std::partial_sum(update_starts_.begin(), update_starts_.end(), update_starts_.begin());
  updates_.resize(update_starts_.back());
  std::vector<Number> parents(panels_.size(), LdlPattern::none);
  for_each_update([&](Number target, Update update) {
    updates_[--update_starts_[target]] = update;
    parents[update.source] = target;
  });
  return parents;
}

// Small subtrees make up the first wave. Each panel above them is a task of its own, in the wave
// after its children's.
void SparseLdl::plan_tasks(std::span<const Number> parents) {
  Vector subtree_work(panels_.size());
  std::vector<Index> waves(panels_.size());
  Vector work(panels_.size());
  for (Index k = 0; k < panels_.size(); ++k) {
    const auto cost = [](const Panel& panel, Index from, Index to) {
      return static_cast<double>((panel.width + 8) * (to - from) * (panel.height - from) + 300);
    };
    work[k] = cost(panels_[k], 0, panels_[k].width);
    for (Index u = update_starts_[k]; u < update_starts_[k + 1]; ++u) {
      work[k] += cost(panels_[updates_[u].source], updates_[u].from, updates_[u].to);
    }
    subtree_work[k] += work[k];
    if (subtree_work[k] > task_work) ++waves[k];
    if (parents[k] == LdlPattern::none) continue;
    subtree_work[parents[k]] += subtree_work[k];
    waves[parents[k]] = std::max(waves[parents[k]], waves[k]);
  }
  Index needed_by = 0;  // the last small panel that needs one of the latest task's
  for (Index k = 0; k < panels_.size(); ++k) {
    const bool may_join = k > 0 && waves[k] == 0 && waves[k - 1] == 0;
    if (!may_join || (k > needed_by && tasks_.back().work > task_work)) {
      tasks_.push_back({waves[k], {k, 0}, 0});
    }
    ++tasks_.back().panels.size;
    tasks_.back().work += work[k];
    if (parents[k] != LdlPattern::none && waves[parents[k]] == 0) {
      needed_by = std::max<Index>(needed_by, parents[k]);
    }
  }
  std::ranges::stable_sort(tasks_, {}, &Task::wave);
}

bool SparseLdl::factor(In diagonal) {
  if (next_task_ == 0) {
    for (Index i = 0; i < diagonal.size(); ++i) ordered_[pattern_.places()[i]] = diagonal[i];
  }
  for (double done = 0; next_task_ < tasks_.size();) {
    if (done > piece_work) return false;
    Index end = next_task_;
    double work = 0;
    while (end < tasks_.size() && tasks_[end].wave == tasks_[next_task_].wave &&
           work < piece_work) {
      work += tasks_[end++].work;
    }
    const Index team = work < task_work ? 1 : std::min(workers_.size(), end - next_task_);
    std::atomic<Index> next{next_task_};
    parallel_for(team, 1, static_cast<int>(team), [&](Range worker) {
      for (Index task = next++; task < end; task = next++) {
        const auto [first, count] = tasks_[task].panels;
        for (Index k = first; k < first + count; ++k) factor_panel(k, workers_[worker.start]);
      }
    });
    next_task_ = end;
    done += work;
  }
  next_task_ = 0;
  return true;
}

void SparseLdl::factor_panel(Index k, Worker& worker) {
  const Panel& panel = panels_[k];
  std::array<double, Panel::widest> magnitudes;
  for (Number i = 0; i < panel.height; ++i) worker.places[panel.rows[i]] = i;
  std::fill_n(panel.values, panel.width * panel.stride, 0.0);
  for (Index c = 0; c < panel.width; ++c) {
    double* const column = panel.values + c * panel.stride;
    column[c] = ordered_[panel.rows[c]];
    magnitudes[c] = std::abs(column[c]);
    panel.pivots[c] = std::copysign(1.0, column[c]);
    for (const auto& entry : pattern_.column(panel.rows[c])) {
      column[worker.places[entry.row]] = entry.value;
    }
  }
  const PanelScratch scratch{worker.places.data(), magnitudes.data(), worker.products.data()};
  for (Index u = update_starts_[k]; u < update_starts_[k + 1]; ++u) {
    const auto [source, from, to] = updates_[u];
    kernels_.update(panels_[source], from, to, panel, scratch);
  }
  kernels_.finish(panel, scratch);
}

void SparseLdl::solve(Out x) {
  const std::span<const Number> places = pattern_.places();
  for (Index i = 0; i < x.size(); ++i) ordered_[places[i]] = x[i];
  for (const Panel& panel : panels_) {
    kernels_.forward(panel, ordered_.data(), workers_[0].products.data());
  }
  for (Index k = panels_.size(); k-- > 0;) kernels_.backward(panels_[k], ordered_.data());
  for (Index i = 0; i < x.size(); ++i) x[i] = ordered_[places[i]];
}

}  // namespace poise
