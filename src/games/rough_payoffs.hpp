#pragma once

#include <memory>
#include <span>
#include <vector>

#include "games/rough_kernels.hpp"
#include "poise/games/matrix_game.hpp"

namespace poise {

/// (A - shift) / spread in float32, once for each player in the layout that its product reads
/// fastest. Products are bound by memory traffic, which this halves.
class RoughPayoffs {
 public:
  virtual ~RoughPayoffs() = default;

  [[nodiscard]] virtual double shift() const = 0;

  /// The payoff of each of `player`'s strategies against the opponent's mix `v`. Returns the
  /// effort: the time that this took, roughly, in units of one multiply-add of a dense product.
  virtual double multiply(Index player, std::span<const float> v, std::span<float> out) = 0;

  /// The moments of each of `player`'s strategies when the opponent's have the given weights, which
  /// sum to 1, and the given means taken off.
  [[nodiscard]] virtual std::vector<Moments> moments(Index player, std::span<const float> weights,
                                                     std::span<const float> means) const = 0;

  /// The highest payoff in each column.
  [[nodiscard]] virtual Vector column_maxima() const = 0;
};

std::unique_ptr<RoughPayoffs> make_dense_rough(const MatrixGame& game);
std::unique_ptr<RoughPayoffs> make_sparse_rough(const MatrixGame& game);

/// Sparse if the game's matrix is, or if it is dense and nearly all zeros.
inline std::unique_ptr<RoughPayoffs> make_rough(const MatrixGame& game) {
  const Matrix& matrix = game.matrix();
  const bool sparse = matrix.is_sparse() || game.nonzeros() < matrix.values().size() / 16;
  return sparse ? make_sparse_rough(game) : make_dense_rough(game);
}

}  // namespace poise
