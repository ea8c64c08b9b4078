#include "analysis/probe.hpp"

#include "analysis/sampling.hpp"
#include "poise/analysis/views.hpp"

namespace poise {
namespace {

// How a map changes between two points.
struct Difference {
  Vector moved;
  Vector turned;
  double stretch = 0;    // |turned| / |moved|
  double alignment = 0;  // <turned, moved> / |moved|^2
  double rounding = 0;   // of either
};

class Prober {
 public:
  Prober(const Problem& problem, const DiagnoseOptions& options)
      : set_(*problem.set()),
        views_(problem),
        options_(options),
        center_(set_.center()),
        accuracy_(problem.traits().offers.gradient ? 1e-11 : 1e-4) {}

  Probed run() {
    const auto in_y = [&](In held, In y) { return gradient(held, y); };
    const auto in_x = [&](In held, In x) { return gradient(x, held); };
    const auto in_both = [&](In /*held*/, In x) { return gradient(x, x); };
    Probed found;
    found.gamma = greatest_stretch(in_y);
    found.beta = greatest_stretch(in_x);
    found.alpha = least_alignment(in_y, found.gamma.witness.value);
    found.mu = least_alignment(in_both, found.gamma.witness.value + found.beta.witness.value);
    swap_sums(found);
    return found;
  }

 private:
  using Map = std::function<Vector(In held, In point)>;

  Vector gradient(In x, In y) {
    Vector g(y.size());
    views_.loss(x).gradient(y, g);
    return g;
  }

  Vector draw() { return random_point(set_, center_, substream(options_.seed, drawn_++)); }

  // Calls `judge(difference, witness)` on each pair, and moves on along the direction that it
  // leaves in `difference.turned`.
  template <class Judge>
  void search(const Map& map, const Judge& judge) {
    constexpr Index chain = 20;
    for (Index start = 0; start < options_.samples; start += chain) {
      Witness pair{.first = draw(), .second = draw(), .held = draw()};
      // Halfway to the center there is room to move in every direction, so every other chain starts
      // there, and takes short steps.
      const bool inside = start / chain % 2 == 0;
      if (inside) {
        add_scaled(pair.first, 1, center_, pair.first);
        scale(0.5, pair.first, pair.first);
      }
      const double stride = typical_length(set_, center_) *
                            (inside ? 0.1 / static_cast<double>(center_.size()) : 0.05);
      const Vector at_first = map(pair.held, pair.first);
      for (Index k = start; k < std::min(start + chain, options_.samples); ++k) {
        std::optional<Difference> change = compare(pair, at_first, map(pair.held, pair.second));
        if (!change) break;
        judge(*change, pair);
        const double length = norm(change->turned);
        if (!(length > 0)) break;
        add_scaled(pair.first, stride / length, change->turned, change->moved);
        set_.project(change->moved, pair.second);
      }
    }
  }

  [[nodiscard]] std::optional<Difference> compare(const Witness& pair, In at_first,
                                                  In at_second) const {
    Difference change{pair.second, pair.second};
    add_scaled(pair.second, -1, pair.first, change.moved);
    add_scaled(at_second, -1, at_first, change.turned);
    const double distance = norm(change.moved);
    if (distance <= 1e-7 * typical_length(set_, center_)) return std::nullopt;
    change.stretch = norm(change.turned) / distance;
    change.alignment = dot(change.turned, change.moved) / distance / distance;
    change.rounding =
        accuracy_ *
        (norm(at_first) + norm(at_second) + change.stretch * (norm(pair.first) + distance)) /
        distance;
    return change;
  }

  Extreme greatest_stretch(const Map& map) {
    Extreme best{.witness = {}, .proved = -infinity};
    search(map, [&](const Difference& change, const Witness& pair) {
      if (change.stretch - change.rounding <= best.proved) return;
      best = {pair, change.stretch - change.rounding};
      best.witness.value = change.stretch;
    });
    return best;
  }

  // Power iteration on `stretch` times the identity less the map finds the map's flattest
  // direction.
  Extreme least_alignment(const Map& map, double stretch) {
    Extreme best{.witness = {}, .proved = infinity};
    search(map, [&](Difference& change, const Witness& pair) {
      if (change.alignment + change.rounding < best.proved) {
        best = {pair, change.alignment + change.rounding};
        best.witness.value = change.alignment;
      }
      add_scaled(change.turned, -stretch, change.moved, change.turned);
      scale(-1, change.turned, change.turned);
    });
    return best;
  }

  void swap_sums(Probed& found) {
    found.swap_sum.proved = found.swap_size.proved = -infinity;
    for (Index k = 0; k < options_.samples; k += 4) {
      Witness pair{.first = draw(), .second = draw(), .held = {}};
      double magnitude = 0;
      for (const auto& [x, y] :
           {std::pair(In(pair.first), In(pair.second)), {pair.second, pair.first}}) {
        CheckedLoss& loss = views_.loss(x);
        const double there = loss.value(y);
        const double here = loss.value(x);
        pair.value += there - here;
        magnitude += std::abs(there) + std::abs(here);
      }
      const double rounding = 1e-9 * magnitude;
      if (pair.value - rounding > found.swap_sum.proved)
        found.swap_sum = {pair, pair.value - rounding};
      const double size = std::abs(pair.value) - rounding;
      if (size > found.swap_size.proved) found.swap_size = {pair, size};
    }
  }

  const Set& set_;
  Views views_;
  DiagnoseOptions options_;
  Vector center_;
  double accuracy_;  // of a gradient, relative to its size
  Index drawn_ = 0;
};

}  // namespace

Probed probe(const Problem& problem, const DiagnoseOptions& options) {
  return Prober(problem, options).run();
}

}  // namespace poise
