#include "poise/problems/quadratic.hpp"

#include <cmath>
#include <cstring>

#include "core/check.hpp"
#include "core/random.hpp"
#include "core/spectrum.hpp"
#include "core/vectors.hpp"
#include "poise/core/machine.hpp"

namespace poise {
namespace {

class QuadraticLoss final : public Loss {
 public:
  QuadraticLoss(const Set& set, const QuadraticTerms& terms, const Traits& traits, int threads)
      : set_(set),
        terms_(terms),
        threads_(threads),
        has_response_(traits.offers.best_response),
        slope_(set.dim()),
        last_y_(set.dim()),
        last_product_(set.dim()),
        scratch_(set.dim()) {
    if (traits.constants.alpha == traits.constants.gamma) curvature_ = traits.constants.alpha;
    if (terms.drift) shift_ = slope_;
  }

  void query(In x, Index round) override {
    terms_.coupling.multiply(x, slope_, {.threads = threads_});
    if (!terms_.linear.empty()) add_scaled(slope_, 1, terms_.linear, slope_);
    if (!terms_.drift) return;
    terms_.drift(round, scratch_);
    check_vector(scratch_, x.size(), "the drift");
    drift_ = std::sqrt(squared_distance(scratch_, shift_));
    std::swap(scratch_, shift_);
    add_scaled(slope_, 1, shift_, slope_);
  }

  double value(In y) override {
    const double square = curvature_ ? *curvature_ * dot(y, y) : dot(y, hessian_times(y));
    return square / 2 + dot(y, slope_);
  }

  void gradient(In y, Out g) override {
    add_scaled(slope_, curvature_.value_or(1), curvature_ ? y : hessian_times(y), g);
  }

  bool best_response(Out y) override {
    if (!has_response_) return false;
    if (curvature_ == 0) return set_.linear_min(slope_, y).has_value();
    scale(-1 / curvature_.value(), slope_, scratch_);
    set_.project(scratch_, y);
    return true;
  }

  [[nodiscard]] In summary() const override { return slope_; }
  void restore(In summary) override { copy(summary, slope_); }
  [[nodiscard]] bool averages() const override { return true; }
  [[nodiscard]] std::optional<double> drift() const override { return drift_; }

 private:
  // A value and a gradient are usually asked for at the same point.
  In hessian_times(In y) {
    if (std::memcmp(y.data(), last_y_.data(), y.size_bytes()) != 0) {
      terms_.hessian.multiply(y, last_product_, {.threads = threads_});
      copy(y, last_y_);
    }
    return last_product_;
  }

  const Set& set_;
  const QuadraticTerms& terms_;
  int threads_;
  bool has_response_;
  std::optional<double> curvature_;  // if H is a multiple of the identity
  Vector slope_;                     // B x + c + d_n
  Vector shift_;
  double drift_ = 0;
  Vector last_y_;
  Vector last_product_;
  Vector scratch_;
};

void check_matrix(const Matrix& matrix, Index n, const char* name) {
  if (matrix.rows() != n || matrix.columns() != n) {
    refuse(name, " has shape ", matrix.rows(), " x ", matrix.columns(), "; on this set it must be ",
           n, " x ", n);
  }
  const Survey entries = survey(matrix.values());
  if (!entries.finite || entries.most > 1e100 || entries.least < -1e100) {
    refuse(name, " has an entry that is not finite, or is past 1e100; correct or rescale it");
  }
}

void check_symmetric(const Matrix& hessian) {
  Vector v(hessian.rows());
  for (Index i = 0; i < v.size(); ++i) v[i] = 1 + uniform(6, i);
  Vector product(v.size());
  Vector mirrored(v.size());
  Vector magnitude(v.size());
  hessian.multiply(v, product, {.magnitude = magnitude});
  hessian.transposed().multiply(v, mirrored);
  const double floor = 1e-14 * survey(magnitude).most;
  for (Index i = 0; i < v.size(); ++i) {
    if (std::abs(product[i] - mirrored[i]) > 1e-11 * magnitude[i] + floor) {
      refuse("the hessian's row ", i, " differs from its column ", i,
             "; it must be symmetric, so pass (H + H') / 2");
    }
  }
}

Constants constants_of(const QuadraticTerms& terms, int threads) {
  const Matrix& hessian = terms.hessian;
  const Matrix& coupling = terms.coupling;
  const Matrix mirrored = coupling.transposed();
  const Index n = hessian.rows();
  const ProductOptions options{.threads = threads};
  Vector scratch(n);
  const auto curvature = [&](In v, Out out) { hessian.multiply(v, out, options); };
  const auto gram = [&](In v, Out out) {
    coupling.multiply(v, scratch, options);
    mirrored.multiply(scratch, out, options);
  };
  const auto symmetric_part = [&](In v, Out out) {
    coupling.multiply(v, out, options);
    mirrored.multiply(v, scratch, options);
    add_scaled(out, 1, scratch, out);
    scale(0.5, out, out);
  };
  const auto monotone_part = [&](In v, Out out) {
    symmetric_part(v, out);
    curvature(v, scratch);
    add_scaled(out, 1, scratch, out);
  };

  const Index own = hessian.values().size();
  const Index coupled = 2 * coupling.values().size();
  const Spectrum curvatures = extreme_eigenvalues({n, own, curvature});
  double alpha = curvatures.least();
  const double gamma = curvatures.greatest();
  constexpr double rounding = 1e-13;
  if (curvatures.found.lower < -1e-8 * gamma) {
    refuse("the hessian has the eigenvalue ", to_text(curvatures.found.lower, 3),
           "; none may be negative, since the loss must be convex");
  }
  if (alpha < rounding * gamma) alpha = 0;
  if (alpha >= (1 - rounding) * gamma) alpha = gamma;
  const double beta =
      std::sqrt(extreme_eigenvalues({n, coupled, gram}, {.least = false}).greatest());
  Constants constants{.alpha = alpha, .beta = beta, .gamma = gamma};

  const double zero = rounding * (beta + gamma);
  const double mu =
      extreme_eigenvalues({n, own + coupled, monotone_part}, {.greatest = false, .floor = -zero})
          .least();
  if (mu < -zero) return constants.completed();
  constants.mu = mu > zero ? mu : 0;
  // Phi(x, y) + Phi(y, x) = -(x - y)' B (x - y).
  const Spectrum swap =
      extreme_eigenvalues({n, coupled, symmetric_part}, {.floor = -rounding * beta});
  if (swap.least() >= -rounding * beta) {
    constants.monotone =
        swap.greatest() <= rounding * beta ? Monotone::skew_symmetric : Monotone::bifunction;
  }
  return constants.completed();
}

}  // namespace

Quadratic::Quadratic(SetPtr over, QuadraticTerms terms, In equilibrium, int threads)
    : over_(std::move(over)), terms_(std::move(terms)), threads_(usable_threads(threads)) {
  if (!over_) refuse("Quadratic's set is null; give it a set");
  const Index n = over_->dim();
  check_matrix(terms_.hessian, n, "the hessian");
  check_matrix(terms_.coupling, n, "the coupling");
  if (!terms_.linear.empty()) check_vector(terms_.linear, n, "the linear term");
  check_symmetric(terms_.hessian);
  if (!equilibrium.empty()) traits_.equilibrium = checked_point(*over_, equilibrium, "equilibrium");

  traits_.stationary = !terms_.drift;
  traits_.constants = constants_of(terms_, threads_);
  const Constants& known = traits_.constants;
  traits_.offers.best_response =
      known.alpha == known.gamma && (known.alpha > 0 || over_->diameter() < infinity);
}

std::unique_ptr<Loss> Quadratic::make_loss() const {
  return std::make_unique<QuadraticLoss>(*over_, terms_, traits_, threads_);
}

std::function<void(Index, Out)> drift_by_rows(const Matrix& rows) {
  return [rows](Index round, Out shift) {
    if (round == 0 || round > rows.rows() || shift.size() != rows.columns()) {
      refuse("the drift has shape ", rows.rows(), " x ", rows.columns(), "; it needs a row of ",
             shift.size(), " numbers for every round");
    }
    if (!rows.is_sparse() && rows.order() == Order::row_major) {
      copy(rows.line(round - 1), shift);
      return;
    }
    for (Index i = 0; i < shift.size(); ++i) shift[i] = rows(round - 1, i);
  };
}

Matrix scaled_identity(Index n, double factor) {
  std::vector<Entry> diagonal(n);
  for (Index i = 0; i < n; ++i) diagonal[i] = {i, i, factor};
  return Matrix::sparse({n, n}, diagonal);
}

}  // namespace poise
