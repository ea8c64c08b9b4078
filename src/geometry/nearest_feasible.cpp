#include "geometry/nearest_feasible.hpp"

#ifdef POISE_HAS_PROXSUITE

#include <Eigen/QR>
#include <proxsuite/proxqp/dense/dense.hpp>

#include "core/abandonable.hpp"

namespace poise {
namespace {

using Column = Eigen::VectorXd;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// ProxQP finds which constraints bind, to its tolerance. Solving for those as equalities then gives
// the projection to rounding, which a certificate needs.
class Program {
 public:
  Program(const HalfSpaces& constraints, In point)
      : equalities_(static_cast<Eigen::Index>(constraints.equalities)),
        normals_(constraints.normals.data(), std::ssize(constraints.offsets), std::ssize(point)),
        offsets_(constraints.offsets.data(), std::ssize(constraints.offsets)),
        point_(Eigen::Map<const Column>(point.data(), std::ssize(point))) {}

  // A few exchanges, starting from the equalities alone, settle most projections of few rows.
  bool solve_quickly() {
    prices = Column::Zero(offsets_.size());
    return settle(4);
  }

  bool solve_thoroughly() {
    const auto solve_to = [this](double tolerance) {
      estimate_prices(tolerance);
      return settle(20 + 2 * offsets_.size());
    };
    return solve_to(1e-7) || solve_to(1e-12);
  }

  Column x;
  Column prices;

 private:
  // Solves for the move from the point, in units of its worst violation, so that the tolerance is
  // relative.
  void estimate_prices(double tolerance) {
    namespace qp = proxsuite::proxqp;
    const Eigen::Index n = point_.size();
    const Eigen::Index others = offsets_.size() - equalities_;
    Column room = offsets_ - normals_ * point_;
    const double unit = std::max(-room.minCoeff(), room.head(equalities_).lpNorm<1>());
    room = (room / unit).cwiseMin(1e18);

    qp::dense::QP<double> solver(n, equalities_, others, false, qp::HessianType::Diagonal,
                                 qp::DenseBackend::PrimalDualLDLT);
    solver.settings.eps_abs = tolerance;
    solver.settings.max_iter = 200;
    solver.settings.max_iter_in = 100;
    solver.settings.eps_primal_inf = 1e-12;
    const RowMatrix identity = RowMatrix::Identity(n, n);
    const Column zero = Column::Zero(n);
    const Column no_floor = Column::Constant(others, -1e20);
    solver.init(identity, zero, normals_.topRows(equalities_), room.head(equalities_),
                normals_.bottomRows(others), no_floor, room.tail(others), false);
    solver.solve();
    prices << unit * solver.results.y, unit * solver.results.z;
    if (!prices.allFinite()) prices.setZero();
    prices.tail(others) = prices.tail(others).cwiseMax(0);
  }

  // Holds the priced rows as equalities. Lets go of one whose price would turn negative, or else
  // takes in the most violated, until neither is left.
  bool settle(Eigen::Index rounds) {
    std::vector<Eigen::Index> held;
    for (Eigen::Index k = 0; k < prices.size(); ++k) {
      if (k < equalities_ || prices[k] > 0) held.push_back(k);
    }
    for (; rounds > 0; --rounds) {
      if (const std::optional<Eigen::Index> freed = advance(held)) {
        std::erase(held, *freed);
        continue;
      }
      Column excess = normals_ * x - offsets_;
      excess.head(equalities_) = excess.head(equalities_).cwiseAbs();
      Eigen::Index worst = 0;
      if ((excess - rounding()).maxCoeff(&worst) <= 0) return true;
      if (std::find(held.begin(), held.end(), worst) != held.end()) return false;
      held.push_back(worst);
    }
    return false;
  }

  [[nodiscard]] Column rounding() const {
    const double moved = (x - point_).norm();
    return 16 * epsilon *
           ((normals_.cwiseAbs() * x.cwiseAbs()).array() + offsets_.array().abs() + x.norm() / 4 +
            epsilon * moved)
               .matrix();
  }

  // Moves the prices towards those at which the held rows bind, as far as all stay at least 0.
  // Returns the row whose price reached 0 on the way, if one did.
  std::optional<Eigen::Index> advance(const std::vector<Eigen::Index>& held) {
    x = point_;
    if (held.empty()) return std::nullopt;
    const Eigen::MatrixXd rows = normals_(held, Eigen::indexing::all);
    const Column offsets = offsets_(held);
    const Column now = prices(held);
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> factors(rows.rows(), rows.cols());
    factors.setThreshold(1e-13).compute(rows);
    // The later passes take out the rounding of the first, which is that of a far point.
    for (int pass = 0; pass < 3; ++pass) x -= factors.solve(Column(rows * x - offsets));

    // Rows that depend on each other and cannot all bind leave a misfit, along which the prices can
    // move without moving x.
    Column change = rows * x - offsets;
    const bool consistent = (change.cwiseAbs().array() <= rounding()(held).array()).all() ||
                            factors.rank() == rows.rows();
    if (consistent) change = factors.transpose().solve(Column(point_ - x - rows.transpose() * now));

    double length = consistent ? 1 : infinity;
    std::optional<Eigen::Index> freed;
    for (Eigen::Index i = equalities_; i < now.size(); ++i) {
      if (change[i] < 0 && now[i] < -length * change[i]) {
        length = now[i] / -change[i];
        freed = held[static_cast<Index>(i)];
      }
    }
    if (length < infinity) prices(held) = now + length * change;
    if (freed) prices[*freed] = 0;
    const Eigen::Index others = prices.size() - equalities_;
    prices.tail(others) = prices.tail(others).cwiseMax(0);
    return freed;
  }

  Eigen::Index equalities_;
  Eigen::Map<const RowMatrix> normals_;
  Eigen::Map<const Column> offsets_;
  Column point_;
};

// ProxQP can take seconds on a large program, and has no way to be stopped.
bool solve_on_a_copy(Program& program, const HalfSpaces& constraints, In point) {
  struct Copy {
    HalfSpaces constraints;
    Column x;
    Column prices;
    bool solved = false;
  };
  const auto copy = std::make_shared<Copy>(Copy{constraints, {}, program.prices});
  run_abandonable([copy, start = Vector(point.begin(), point.end())] {
    Program own(copy->constraints, start);
    own.prices = copy->prices;
    copy->solved = own.solve_thoroughly();
    copy->x = std::move(own.x);
    copy->prices = std::move(own.prices);
  });
  program.x = std::move(copy->x);
  program.prices = std::move(copy->prices);
  return copy->solved;
}

}  // namespace

bool has_qp_solver() { return true; }

std::optional<Vector> nearest_feasible(const HalfSpaces& constraints, In point, Out nearest) {
  if (constraints.offsets.empty()) {
    std::copy(point.begin(), point.end(), nearest.begin());
    return Vector();
  }
  Program program(constraints, point);
  const bool large = constraints.normals.size() > 10'000;
  if (!program.solve_quickly() &&
      !(large ? solve_on_a_copy(program, constraints, point) : program.solve_thoroughly())) {
    return std::nullopt;
  }
  std::copy(program.x.begin(), program.x.end(), nearest.begin());
  return Vector(program.prices.begin(), program.prices.end());
}

}  // namespace poise

#else

bool poise::has_qp_solver() { return false; }

std::optional<poise::Vector> poise::nearest_feasible(const HalfSpaces& /*constraints*/,
                                                     In /*point*/, Out /*nearest*/) {
  return std::nullopt;
}

#endif
