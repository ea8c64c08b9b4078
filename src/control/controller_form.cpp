#include "control/controller_form.hpp"

#include <cmath>
#include <numbers>

#include "core/cholesky_factor.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// The multiple of the identity that this is, to within rounding.
std::optional<double> as_scalar(In square, Index n) {
  for (Index i = 0; i < n; ++i) {
    const In row = square.subspan(i * n, n);
    const double others = std::hypot(norm(row.first(i)), norm(row.subspan(i + 1)));
    if (!(others + std::abs(row[i] - square[0]) <= 1e-14 * square[0])) return std::nullopt;
  }
  return square[0];
}

// With start + noise = U'U, the state becomes U'^-1 x.
bool whiten(ControllerForm& form, const Poll& poll) {
  SystemEntries& system = form.system;
  const Index n = system.states;
  Vector total = system.start;
  add_scaled(total, 1, system.noise, total);
  if (const std::optional<double> variance = as_scalar(total, n)) {
    if (!std::isnormal(*variance)) return false;
    scale(1 / std::sqrt(*variance), system.b, system.b);
    scale(*variance, system.q, system.q);
    scale(1 / *variance, system.noise, system.noise);
    scale(std::sqrt(*variance), form.readings, form.readings);
    return true;
  }
  CholeskyFactor factor;
  factor.assign(total, n);
  if (!factor.factor(poll, 1e-4)) return false;
  const Vector inverse = inverse_root(factor, n);
  Vector lower(n * n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j) lower[i * n + j] = factor(j, i);
  }
  system.a = product_of(inverse, product_of(system.a, lower, n), n);
  system.b = product_of(inverse, system.b, system.inputs);
  poll();
  system.q = product_of(lower, product_of(system.q, lower, n), n, true);
  system.noise = product_of(inverse, product_of(system.noise, transpose_of(inverse, n), n), n);
  form.readings = product_of(form.readings, lower, n);
  return true;
}

// The product H = I - Y'V of Householder's reflections that make a panel of columns triangular.
class Reflections final {
 public:
  explicit Reflections(Block<double> panel)
      : length_(panel.rows), count_(panel.columns), v_(count_ * length_) {
    for (Index i = 0; i < length_; ++i) {
      for (Index k = 0; k < count_; ++k) v_[k * length_ + i] = panel.row(i)[k];
    }
    for (Index k = 0; k < count_; ++k) {
      make_mirror(row(v_, k), k);
      for (Index l = k + 1; l < count_; ++l) {
        add_scaled(row(v_, l), -dot(row(v_, k), row(v_, l)), row(v_, k), row(v_, l));
      }
    }
    y_ = v_;
    for (Index k = 0; k < count_; ++k) {
      for (Index l = 0; l < k; ++l) {
        add_scaled(row(y_, k), -dot(row(v_, l), row(v_, k)), row(y_, l), row(y_, k));
      }
    }
    turned_y_ = transpose_of(y_, length_);
  }

  /// Replaces the last rows X by H'X.
  void turn_rows(Block<double> matrix) {
    const Block<double> x = matrix.rows_in({matrix.rows - length_, length_});
    thin_.resize(count_ * x.columns);
    multiply({into(thin_, x.columns), rows_of(y_, length_), x.read_only()});
    multiply({x, rows_of(v_, length_), rows_of(thin_, x.columns), x.data, -1, true});
  }

  /// Replaces the last columns X by XH.
  void turn_columns(Block<double> matrix) {
    const Block<double> x = matrix.columns_in({matrix.columns - length_, length_});
    thin_.resize(x.rows * count_);
    multiply({into(thin_, count_), x.read_only(), rows_of(turned_y_, count_)});
    multiply({x, rows_of(thin_, count_), rows_of(v_, length_), x.data, -1});
  }

 private:
  [[nodiscard]] Out row(Vector& rows, Index k) const { return {&rows[k * length_], length_}; }

  // Turns a column into the v for which I - v v' clears it below entry k.
  static void make_mirror(Out column, Index k) {
    const bool clear = k + 1 >= column.size() || norm(column.subspan(k + 1)) < 1e-300;
    fill(clear ? column : column.first(k), 0);
    if (clear) return;
    column[k] += std::copysign(norm(column), column[k]);
    scale(std::numbers::sqrt2 / norm(column), column, column);
  }

  Index length_;
  Index count_;
  Vector v_;
  Vector y_;
  Vector turned_y_;
  Vector thin_;
};

void triangulate(ControllerForm& form, const Poll& poll) {
  SystemEntries& system = form.system;
  const Index n = system.states;
  const Index band = system.band = padded(system.inputs);
  std::vector<Block<double>> symmetric;
  if (!form.even_noise) symmetric.push_back(into(system.noise, n));
  if (!as_scalar(system.q, n)) symmetric.push_back(into(system.q, n));

  Vector entries(n * (band + n));
  restride(system.b, system.inputs, entries, band + n, system.inputs);
  restride(system.a, n, Out(entries).subspan(band), band + n, n);
  const Block<double> both = into(entries, band + n);
  for (Index first = 0; first + 1 < n; first += band) {
    if (n > 100) poll();
    Reflections reflections(both.columns_in({first, band}).rows_in({first, n - first}));
    reflections.turn_rows(both.columns_in({first, band + n - first}));
    reflections.turn_columns(both);
    reflections.turn_columns(into(form.readings, n));
    for (const Block<double> matrix : symmetric) {
      reflections.turn_rows(matrix);
      reflections.turn_columns(matrix);
    }
  }
  for (Index i = 0; i < n; ++i) fill({both.row(i), i}, 0);
  restride(entries, band + n, system.b, system.inputs, system.inputs);
  restride(In(entries).subspan(band), band + n, system.a, n, n);
}

}  // namespace

bool ControllerForm::resolves(In covariance) const {
  const auto steps = static_cast<double>(system.horizon);
  const double least = (1 + (steps - 2) * even_noise.value_or(0)) / steps;
  return norm(covariance) <= 1e3 * least * std::sqrt(system.states);
}

std::unique_ptr<ControllerForm> controller_form(const SystemEntries& system, In readings,
                                                const Poll& poll) {
  const Index n = system.states;
  if (n < 20 || 4 * padded(system.inputs) > n || system.horizon < 4) return nullptr;
  ControllerForm form{system, {readings.begin(), readings.end()}};
  if (!whiten(form, poll)) return nullptr;
  form.even_noise = as_scalar(form.system.noise, n);
  triangulate(form, poll);
  form.system.start = identity_matrix(n);
  add_scaled(form.system.start, -1, form.system.noise, form.system.start);
  return std::make_unique<ControllerForm>(std::move(form));
}

}  // namespace poise
