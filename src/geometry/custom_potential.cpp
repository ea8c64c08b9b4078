#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/find_level.hpp"
#include "poise/geometry/potential.hpp"

namespace poise {
namespace {

using Map = PotentialFormulas::Map;

double image(const Map& map, double value) {
  map({&value, 1});
  return value;
}

void apply(const Map& map, In from, Out to) {
  copy(from, to);
  map(to);
}

// One row's part in a search that many make in step.
struct RowSearch {
  Range range;
  double top;
  // Whether an entry has the weight 0, with a coordinate of -infinity that no formula may see.
  bool has_absent;
  LevelSearch search;
  // The sums of psi' and psi at the last probe.
  double slope = 0;
  double total = 0;
  bool going = true;

  void set_absent(In theta, Out values, double value) const {
    for (Index i = range.start; has_absent && i < range.start + range.size; ++i) {
      if (theta[i] - top == -infinity) values[i] = value;
    }
  }

  void write_dual(In theta, Out dual) const {
    std::ranges::transform(
        range.of(theta), range.of(dual).begin(),
        [top = top, level = search.level](double value) { return (value - top) + level; });
    set_absent(theta, dual, search.level);
  }

  double add_up(In theta, Out images) const {
    set_absent(theta, images, 0);
    const In own = range.of(images);
    return own.size() < 16 ? std::reduce(own.begin(), own.end()) : sum(own);
  }
};

// Leaves in x the weights of each row's last probe. A row that has settled stays where it was, so
// they do not depend on the other rows.
void search_in_step(const PotentialFormulas& formulas, In theta, std::span<RowSearch> searches,
                    Out x) {
  Vector dual(x.size());
  for (int pass = 0; pass < 200 && std::ranges::any_of(searches, &RowSearch::going); ++pass) {
    for (const RowSearch& row : searches) {
      if (row.going) row.write_dual(theta, dual);
    }
    apply(formulas.psi_prime, dual, x);
    for (RowSearch& row : searches) {
      if (row.going) row.slope = row.add_up(theta, x);
    }
    apply(formulas.psi, dual, x);
    for (RowSearch& row : searches) {
      if (!row.going) continue;
      row.total = row.add_up(theta, x);
      const double excess = row.total - 1;
      row.going = row.search.follow(
          {row.search.level - excess / row.slope, std::abs(excess) <= 4 * epsilon});
    }
  }
}

void check_formulas(const PotentialFormulas& given) {
  if (!given.psi || !given.psi_prime || !given.f || !given.f_prime) {
    refuse("a potential needs all of psi, psi_prime, f and f_prime");
  }
  double lower_slope = 0;
  for (const double x : {0.01, 0.1, 0.5, 0.9}) {
    const double h = 1e-4 * x;
    const auto derivative = [=](const Map& map) {
      return (image(map, x + h) - image(map, x - h)) / (2 * h);
    };
    const auto require = [=](bool holds, const char* claim) {
      if (!holds) refuse("the potential's formulas are wrong at x = ", x, ": ", claim);
    };
    const double u = image(given.f_prime, x);
    const double slope = image(given.psi_prime, u);
    require(u < given.limit, "f_prime(x) must lie below the limit");
    require(std::abs(image(given.psi, u) - x) <= 1e-9 * x, "psi(f_prime(x)) must be x");
    require(std::abs(derivative(given.f) - u) <= 1e-4 * (std::abs(u) + x / slope),
            "f_prime must be the derivative of f");
    require(std::abs(derivative(given.f_prime) * slope - 1) <= 1e-4,
            "psi_prime must be the derivative of psi");
    require(slope >= lower_slope, "psi must be increasing and convex");
    lower_slope = slope;
  }
  if (image(given.f_prime, 0) > -infinity) {
    refuse("the potential's f_prime(0) is finite; psi must stay positive, so it must be -inf");
  }
}

}  // namespace

CustomPotential::CustomPotential(PotentialFormulas formulas) : formulas_(std::move(formulas)) {
  check_formulas(formulas_);
  dual_of_one_ = image(formulas_.f_prime, 1);
  convexity_ = 1 / image(formulas_.psi_prime, dual_of_one_);
  if (!(convexity_ > 0) || !(dual_of_one_ < formulas_.limit)) {
    refuse("the potential's f_prime(1) is ", dual_of_one_, "; psi must be smooth where it is 1");
  }
  // A formula such as x ln x has a limit at 0, but no value.
  f_of_zero_ = image(formulas_.f, 0);
  if (std::isnan(f_of_zero_)) f_of_zero_ = image(formulas_.f, std::numeric_limits<double>::min());
}

std::unique_ptr<const Mirror> CustomPotential::on(const SetPtr& set) const {
  return mirror_of(std::make_shared<CustomPotential>(*this), set);
}

void CustomPotential::to_weights(In dual, Out x, bool /*centred*/) const {
  apply(formulas_.psi, dual, x);
}

void CustomPotential::to_dual(In x, Out dual) const { apply(formulas_.f_prime, x, dual); }

void CustomPotential::to_function(In x, Out values) const {
  Vector images(x.begin(), x.end());
  formulas_.f(images);
  for (Index i = 0; i < x.size(); ++i) values[i] = x[i] == 0 ? f_of_zero_ : images[i];
}

Shift CustomPotential::to_simplex(In theta, Out x, double guess) const {
  const Range whole{0, x.size()};
  const std::vector<Shift> shifts = to_simplices(theta, {&whole, 1}, x, guess);
  return shifts.empty() ? Shift{NAN, NAN} : shifts.front();
}

std::vector<Shift> CustomPotential::to_simplices(In theta, std::span<const Range> rows, Out x,
                                                 double guess) const {
  Vector lowest(rows.size());
  for (Index k = 0; k < rows.size(); ++k) lowest[k] = 1 / static_cast<double>(rows[k].size);
  formulas_.f_prime(lowest);

  std::vector<RowSearch> searches;
  searches.reserve(rows.size());
  for (Index k = 0; k < rows.size(); ++k) {
    const In row = rows[k].of(theta);
    const auto [least, top, nonzeros, finite] = survey(row);
    const auto valid = [](double value) { return value < infinity; };
    if (!finite && (top == -infinity || !std::ranges::all_of(row, valid))) return {};
    // The largest weight is at least 1 / n. By Jensen's inequality the cold start, at which the
    // mean coordinate has that weight, is above the root.
    const double start = std::isnan(guess)
                             ? lowest[k] + (top - sum(row) / static_cast<double>(row.size()))
                             : top + guess;
    searches.push_back(
        {rows[k],
         top,
         least - top == -infinity,
         {start < dual_of_one_ ? std::max(lowest[k], start) : dual_of_one_, dual_of_one_}});
  }

  search_in_step(formulas_, theta, searches, x);

  std::vector<Shift> shifts;
  shifts.reserve(rows.size());
  const bool negative = survey(x).least < 0;
  for (const RowSearch& row : searches) {
    if (!(std::abs(row.total - 1) <= 1e-9) || negative) {
      refuse("the potential's weights sum to ", row.total,
             " at best; psi must be positive, increasing ",
             "and convex, and it and psi_prime must be finite, however low their argument");
    }
    row.set_absent(theta, x, 0);
    scale(1 / row.total, row.range.of(x), row.range.of(x));
    shifts.push_back({row.top, row.search.level});
  }
  return shifts;
}

double CustomPotential::bregman(Weights to, Weights from) const {
  Vector f_to(to.x.size());
  Vector f_from(to.x.size());
  to_function(to.x, f_to);
  to_function(from.x, f_from);
  double total = 0;
  for (Index i = 0; i < f_to.size(); ++i) {
    if (to.x[i] == from.x[i]) continue;
    total += (f_to[i] - f_from[i]) - from.dual[i] * (to.x[i] - from.x[i]);
  }
  return total;
}

}  // namespace poise
