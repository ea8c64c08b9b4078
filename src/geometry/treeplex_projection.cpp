// Treeplex::project.
//
// The marginal cost of sending the probability t through a sequence is an increasing, piecewise
// linear function: t - point, plus the marginal costs of the forks below. A fork shares t so that
// its actions' marginal costs are equal, so their inverses add. Each kink belongs to a sequence
// that comes into use there. Those passed on the way to t = 1 at the root are the ones in use, and
// on them the projection is linear.
#include <algorithm>
#include <array>
#include <memory_resource>
#include <utility>

#include "poise/geometry/treeplex.hpp"

namespace poise {
namespace {

struct Kink {
  double at;
  double bend;  // the change of slope
  Index sequence;
};

// base + the sum of bend * max(0, z - at).
struct Ramp {
  double base;
  std::pmr::vector<Kink> kinks;

  void absorb(Ramp&& other) {
    base += other.base;
    if (other.kinks.size() > kinks.size()) kinks.swap(other.kinks);
    kinks.insert(kinks.end(), other.kinks.begin(), other.kinks.end());
    other.kinks.clear();
    other.kinks.shrink_to_fit();
  }

  void invert() {
    // At a tie the upward bends come first, so that the slope stays positive.
    std::sort(kinks.begin(), kinks.end(), [](const Kink& a, const Kink& b) {
      return a.at < b.at || (a.at == b.at && a.bend > b.bend);
    });
    double value = std::exchange(base, kinks.front().at);
    double at = base;
    double slope = 0;
    double inverse = 0;
    for (Kink& kink : kinks) {
      value += slope * (kink.at - at);
      at = kink.at;
      slope += kink.bend;
      kink = {value, 1 / slope - inverse, kink.sequence};
      inverse = 1 / slope;
    }
  }
};

// The marginal cost of the probability t is base + slope * t.
struct Line {
  double base = 0;
  double slope = 0;  // 0 for a sequence that is not in use
};

void mark_used(const Treeplex& treeplex, In point, std::pmr::vector<Line>& lines) {
  const auto memory = lines.get_allocator();
  std::pmr::vector<Ramp> costs(memory);
  costs.reserve(point.size());
  for (Index j = 0; j < point.size(); ++j) costs.push_back({-point[j], {{{0, 1, j}}, memory}});
  for (Index fork = treeplex.forks(); fork-- > 0;) {
    Ramp shares{0, std::pmr::vector<Kink>(memory)};
    for (Ramp& action : treeplex.actions(fork).of(std::span(costs))) {
      action.invert();
      shares.absorb(std::move(action));
    }
    shares.invert();
    std::erase_if(shares.kinks, [](const Kink& kink) { return !(kink.at < 1); });
    costs[treeplex.parent(fork)].absorb(std::move(shares));
  }
  for (const Kink& kink : costs[0].kinks) lines[kink.sequence] = {-point[kink.sequence], 1};
}

// The marginal cost of a fork, as `least` + `rest`.base + `rest`.slope * t. Measuring from the
// least base keeps the digits that a common offset would take.
struct ForkCost {
  double least = infinity;
  Line rest;
};

ForkCost join(std::span<const Line> actions) {
  ForkCost cost;
  for (const Line& line : actions) {
    if (line.slope > 0) cost.least = std::min(cost.least, line.base);
  }
  double ease = 0;
  for (const Line& line : actions) {
    if (line.slope == 0) continue;
    ease += 1 / line.slope;
    cost.rest.base += (line.base - cost.least) / line.slope;
  }
  if (ease > 0) cost.rest = {cost.rest.base / ease, 1 / ease};
  return cost;
}

}  // namespace

void Treeplex::project(In point, Out nearest) const {
  std::array<std::byte, 1U << 15U> room;
  std::pmr::monotonic_buffer_resource stack(room.data(), room.size());
  // What is freed on the stack is not used again, so it suits only a small set.
  std::pmr::vector<Line> lines(dim(), dim() <= 32 ? &stack : std::pmr::new_delete_resource());
  mark_used(*this, point, lines);

  for (Index fork = forks(); fork-- > 0;) {
    const auto [least, rest] = join(actions(fork).of(std::span(lines)));
    if (rest.slope == 0 || lines[parent(fork)].slope == 0) continue;
    lines[parent(fork)].base += least + rest.base;
    lines[parent(fork)].slope += rest.slope;
  }
  nearest[0] = 1;
  for (Index fork = 0; fork < forks(); ++fork) {
    const auto [start, size] = actions(fork);
    const auto [least, rest] = join(actions(fork).of(std::span(lines)));
    const double reach = nearest[parent(fork)];
    const double level = rest.base + rest.slope * reach;
    for (Index j = start; j < start + size; ++j) {
      const auto [base, slope] = lines[j];
      nearest[j] = slope > 0 ? std::max(0.0, (level - (base - least)) / slope) : 0;
    }
  }
  // Whatever rounding did, the result lies in the set.
  to_behaviour(nearest, nearest);
  to_plan(nearest, nearest);
}

}  // namespace poise
