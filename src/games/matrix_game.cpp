#include "poise/games/matrix_game.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/check.hpp"
#include "core/parallel.hpp"
#include "core/vectors.hpp"
#include "games/bilinear_loss.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {
namespace {

void check_shape(const Payoffs& payoffs) {
  const Index rows = payoffs.matrix.rows();
  const Index columns = payoffs.matrix.columns();
  if (std::min(rows, columns) == 0 || std::max(rows, columns) > most_strategies) {
    refuse("the payoffs have shape ", rows, " x ", columns, "; each player needs from 1 to ",
           most_strategies, " strategies");
  }
  const auto check_labels = [](Index labels, Index strategies, const char* kind) {
    if (labels == 0 || labels == strategies) return;
    refuse("there are ", labels, " labels for ", strategies, " ", kind, "; give one each, or none");
  };
  check_labels(payoffs.row_labels.size(), rows, "rows");
  check_labels(payoffs.column_labels.size(), columns, "columns");
  if (payoffs.error != 0) check_positive(payoffs.error, "the payoffs' error");
}

void refuse_first_bad_entry(const Matrix& matrix) {
  for (Index k = 0; k < matrix.lines(); ++k) {
    const In line = matrix.line(k);
    for (Index p = 0; p < line.size(); ++p) {
      if (std::abs(line[p]) <= largest_payoff) continue;
      const Index along = matrix.is_sparse() ? static_cast<Index>(matrix.positions(k)[p]) : p;
      const bool by_rows = matrix.order() == Order::row_major;
      refuse("the payoff at row ", (by_rows ? k : along) + 1, ", column ",
             (by_rows ? along : k) + 1, " (counting from 1) is ", line[p],
             "; every payoff must be a number of size at most ", largest_payoff,
             std::isnan(line[p]) ? "" : ". To forbid a move, use a finite penalty such as 1e9");
    }
  }
}

// The median, over a few rows, of a row's least or greatest entry. Adds some entries to `cells`.
double typical_extreme(const Matrix& matrix, double Survey::* extreme, Vector& cells) {
  std::vector<Index> rows(std::min<Index>(matrix.rows(), 7));
  for (Index k = 0; k < rows.size(); ++k) rows[k] = (2 * k + 1) * matrix.rows() / (2 * rows.size());
  std::vector<Index> columns(matrix.columns());
  std::iota(columns.begin(), columns.end(), 0);
  Vector row(columns.size());
  Vector extremes;
  for (const Index i : rows) {
    matrix.gather({&i, 1}, columns, row.data(), row.size());
    extremes.push_back(survey(row).*extreme);
    for (Index j = 0; j < row.size(); j += row.size() / 16 + 1) cells.push_back(row[j]);
  }
  return median(extremes);
}

}  // namespace

MatrixGame::MatrixGame(const Payoffs& payoffs, int threads)
    : matrix_(payoffs.matrix), error_(payoffs.error), threads_(usable_threads(threads)) {
  check_shape(payoffs);
  // From two thirds full, dense storage is the smaller.
  if (3 * matrix_.values().size() >= 2 * matrix_.rows() * matrix_.columns()) {
    matrix_ = matrix_.to_dense();
  }
  set_ = std::make_shared<Product>(std::vector<SetPtr>{
      std::make_shared<Simplex>(matrix_.rows()), std::make_shared<Simplex>(matrix_.columns())});
  check_entries();
  sample_entries();
  heed_interrupt();
}

void MatrixGame::check_entries() {
  const In values = matrix_.values();
  constexpr Index grain = 1U << 16U;
  std::vector<Survey> pieces(values.size() / grain + 1);
  parallel_for(values.size(), grain, threads_,
               [&](Range piece) { pieces[piece.start / grain] = survey(piece.of(values)); });
  range_ = matrix_.is_sparse() ? Interval{0, 0} : Interval{infinity, -infinity};
  for (const Survey& piece : pieces) {
    if (!piece.finite || piece.most > largest_payoff || piece.least < -largest_payoff) {
      refuse_first_bad_entry(matrix_);
    }
    range_ = {std::min(range_.lower, piece.least), std::max(range_.upper, piece.most)};
    nonzeros_ += piece.nonzeros;
  }
}

void MatrixGame::sample_entries() {
  // A forbidden row is in no column's maximum, and a forbidden column in no row's minimum.
  Vector cells;
  const double floor = typical_extreme(matrix_, &Survey::least, cells);
  const double ceiling = typical_extreme(matrix_.transposed(), &Survey::most, cells);
  spread_ = std::max(ceiling > floor ? ceiling - floor : range_.upper - range_.lower, 1e-290);
  if (!matrix_.is_sparse()) typical_ = std::clamp(median(cells), floor, ceiling);
}

void MatrixGame::expect(In z, double shift, Out payoffs, Out magnitude) const {
  const auto options = [&](Range part) {
    return ProductOptions{shift, magnitude.empty() ? magnitude : part.of(magnitude), threads_};
  };
  matrix_.multiply(part(column_player).of(z), part(row_player).of(payoffs),
                   options(part(row_player)));
  matrix_.transposed().multiply(part(row_player).of(z), part(column_player).of(payoffs),
                                options(part(column_player)));
}

Traits MatrixGame::traits() const {
  return {.offers = {.best_response = true},
          .constants = {.alpha = 0, .gamma = 0, .monotone = Monotone::skew_symmetric},
          .scale = range_.upper - range_.lower,
          .data_error = error_};
}

// Payoffs are measured from a typical one. On a simplex that changes no step and no regret, and it
// keeps the digits that a large common offset would take.
std::unique_ptr<Loss> MatrixGame::make_loss() const {
  return std::make_unique<BilinearLoss>(*set_, [this](In z, Out gradient) {
    expect(z, typical_, gradient);
    scale(-1, part(row_player).of(gradient), part(row_player).of(gradient));
  });
}

}  // namespace poise
