// RoughPayoffs for a dense game.
#include <bit>
#include <functional>

#include "core/buffer.hpp"
#include "core/dispatch.hpp"
#include "core/parallel.hpp"
#include "games/rough_payoffs.hpp"
#include "poise/core/interrupt.hpp"

namespace poise {
namespace {

// Long lines start on a cache line. An odd number of those apart, they also share no cache sets.
Index stride_for(Index length) { return length < 512 ? length : ((length + 15) / 16 | 1U) * 16; }

// The first touch of fresh memory can take longer than all the rest, and the first band would touch
// half of it at once. So a large block is touched in stretches, between which Ctrl-C is heeded.
void map_pages(std::span<float> memory, int threads) {
  constexpr Index page = 4096 / sizeof(float);
  constexpr Index stretch = 4096 * page;
  if (memory.size() < 4 * stretch) return;
  for (Index start = 0; start < memory.size(); start += stretch) {
    heed_interrupt();
    parallel_for(std::min(stretch, memory.size() - start), stretch / 8, threads, [&](Range piece) {
      for (Index k = 0; k < piece.size; k += page) memory[start + piece.start + k] = 0;
    });
  }
}

class DenseRough final : public RoughPayoffs {
 public:
  explicit DenseRough(const MatrixGame& game) : shift_(game.typical()), threads_(game.threads()) {
    const Matrix& matrix = game.matrix();
    const Index first_size = matrix.lines() * stride_for(matrix.length());
    const Index size = first_size + matrix.length() * stride_for(matrix.lines());
    memory_ = make_buffer<float>(size);
    map_pages({memory_.get(), size}, threads_);
    const Block<float> as_stored{memory_.get(), matrix.lines(), matrix.length(),
                                 stride_for(matrix.length())};
    const Block<float> transposed{memory_.get() + first_size, matrix.length(), matrix.lines(),
                                  stride_for(matrix.lines())};
    // A band is transposed while it is still in the cache.
    constexpr Index band = 32;
    parallel_split(matrix.lines(), matrix.values().size(), threads_, [&](Range share) {
      const Index end = share.start + share.size;
      for (Index start = share.start; start < end; start += band) {
        const Range lines{start, std::min(band, end - start)};
        for (Index k = start; k < start + lines.size; ++k) {
          rough_.narrow(matrix.line(k), shift_, 1 / game.spread(), as_stored.row(k));
        }
        rough_.transpose(as_stored.rows_in(lines).read_only(), transposed.columns_in(lines));
      }
    });
    lines_ = {as_stored.read_only(), transposed.read_only()};
    if (matrix.order() == Order::column_major) std::swap(lines_[0], lines_[1]);
    used_.resize(std::max(matrix.rows(), matrix.columns()));
  }

  [[nodiscard]] double shift() const override { return shift_; }

  // Adds up the opponent's lines, and so never reads those of the strategies that it does not play.
  double multiply(Index player, std::span<const float> v, std::span<float> out) override {
    Index count = 0;
    for (Index k = 0; k < v.size(); ++k) {
      used_[count] = static_cast<std::uint32_t>(k);
      count += v[k] != 0 ? 1 : 0;
    }
    // Threads take whole lines, which stream better than parts of them. The pieces' sums are added
    // in a fixed order.
    const Index pieces = std::clamp<Index>(
        std::bit_floor(std::min(count / 16, count * out.size() / 100'000)), 1, most_pieces);
    const Index grain = (count / pieces / 8 + 1) * 8;
    partial_sums_.resize(std::max(partial_sums_.size(), (pieces - 1) * out.size()));
    const auto sum_of = [&](Index start) {
      return start == 0 ? out.data() : &partial_sums_[(start / grain - 1) * out.size()];
    };
    if (count == 0) std::fill(out.begin(), out.end(), 0.0F);
    parallel_for(count, grain, threads_, [&](Range piece) {
      rough_.combine(lines_[opponent_of(player)], piece.of(std::span(used_)), v.data(),
                     sum_of(piece.start));
    });
    for (Index start = grain; start < count; start += grain) {
      std::transform(out.begin(), out.end(), sum_of(start), out.begin(), std::plus());
    }
    return static_cast<double>(count * out.size());
  }

  [[nodiscard]] std::vector<Moments> moments(Index player, std::span<const float> weights,
                                             std::span<const float> means) const override {
    return for_each_line<Moments>(player, [&](std::span<const float> line) {
      return rough_.moments(line, means.data(), weights.data());
    });
  }

  [[nodiscard]] Vector column_maxima() const override {
    return for_each_line<double>(column_player, rough_.largest);
  }

 private:
  template <class T, class Function>
  [[nodiscard]] std::vector<T> for_each_line(Index player, const Function& function) const {
    const Block<const float> lines = lines_[player];
    std::vector<T> results(lines.rows);
    parallel_split(lines.rows, lines.rows * lines.columns, threads_, [&](Range share) {
      for (Index k = share.start; k < share.start + share.size; ++k) {
        results[k] = function({lines.row(k), lines.columns});
      }
    });
    return results;
  }

  static constexpr Index most_pieces = 32;

  const RoughKernels& rough_ = kernels<RoughKernels>();
  double shift_;
  int threads_;
  Buffer<float> memory_;
  PerPlayer<Block<const float>> lines_;  // one line for each of the player's strategies
  std::vector<std::uint32_t> used_;
  std::vector<float> partial_sums_;
};

}  // namespace

std::unique_ptr<RoughPayoffs> make_dense_rough(const MatrixGame& game) {
  return std::make_unique<DenseRough>(game);
}

}  // namespace poise
