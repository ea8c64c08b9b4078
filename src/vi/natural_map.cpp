#include "vi/natural_map.hpp"

#include <cmath>

#include "core/careful_sum.hpp"
#include "core/vectors.hpp"
#include "geometry/find_level.hpp"
#include "poise/geometry/box.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {
namespace {

constexpr double roundoff = epsilon / 2;

void on_box(const Box& box, In x, In f, Out map, Out error) {
  const In lower = box.lower();
  const In upper = box.upper();
  for (Index i = 0; i < x.size(); ++i) {
    map[i] = std::min(std::max(f[i], x[i] - upper[i]), x[i] - lower[i]);
  }
  // A coordinate that F presses firmly against its bound has no error.
  for (Index i = 0; i < error.size(); ++i) {
    const double down = f[i];
    const double pressure =
        std::max(x[i] == lower[i] ? down : -infinity, x[i] == upper[i] ? -down : -infinity);
    const double free = error[i] + epsilon * std::abs(map[i]);
    error[i] = pressure >= error[i] ? 0 : free;
  }
}

// The map is min(x, f - price), at the price for which it sums to x's own excess over the total.
void on_simplex(const Simplex& simplex, In x, In f, Out map, Out error) {
  CarefulSum excess;
  excess.add(-simplex.total());
  for (const double term : x) excess.add(term);
  const double wanted = excess.value();
  const double least = survey(f).least;
  double imbalance = 0;
  double kept = 0;
  const auto write = [&](double level) {
    kept = 0;
    for (Index i = 0; i < x.size(); ++i) {
      const double push = (f[i] - least) - level;
      map[i] = std::min(x[i], push);
      kept += push <= x[i] ? 1 : 0;
    }
    imbalance = sum(map) - wanted;
  };
  const double level = find_level(0, infinity, [&](double at) {
    write(at);
    const double next = at + imbalance / std::max(kept, 1.0);
    return Probe{next, next == at};
  });
  write(level);
  if (error.empty()) return;

  // Errors in the coordinates kept can raise the price by no more than the largest of them.
  double rise = 0;
  for (Index i = 0; i < x.size(); ++i) {
    error[i] += roundoff * (std::abs(f[i]) + (f[i] - least) + std::abs(map[i]));
    if (map[i] < x[i]) rise = std::max(rise, error[i]);
  }
  // A wrong price moves all entries the same way, so by no more than the imbalance in all.
  const auto n = static_cast<double>(x.size());
  const double unsettled = std::abs(imbalance) + n * epsilon * std::sqrt(n) * norm(map);
  for (Index i = 0; i < x.size(); ++i) {
    if ((f[i] - least) - level >= x[i] + error[i] + rise + unsettled) error[i] = 0;
  }
  const double length = norm(error) + unsettled;
  fill(error, 0);
  error.front() = length;
}

void by_projection(const Set& set, In x, In f, Out map, Out nearest, Out error) {
  add_scaled(x, -1, f, map);
  set.project(map, nearest);
  add_scaled(x, -1, nearest, map);
  for (Index i = 0; i < error.size(); ++i) error[i] += roundoff * (std::abs(x[i]) + std::abs(f[i]));
}

}  // namespace

void NaturalMap::measure(In x, In f, Out map, Out scratch, Out error) const {
  for (const auto& [set, range] : parts_) {
    const Out errors = error.empty() ? error : range.of(error);
    if (const auto* box = dynamic_cast<const Box*>(set.get())) {
      on_box(*box, range.of(x), range.of(f), range.of(map), errors);
    } else if (const auto* simplex = dynamic_cast<const Simplex*>(set.get())) {
      on_simplex(*simplex, range.of(x), range.of(f), range.of(map), errors);
    } else {
      by_projection(*set, range.of(x), range.of(f), range.of(map), range.of(scratch), errors);
    }
  }
}

}  // namespace poise
