// RoughPayoffs for a sparse game.
#include <algorithm>
#include <numeric>

#include "core/dispatch.hpp"
#include "core/parallel.hpp"
#include "games/rough_payoffs.hpp"

namespace poise {
namespace {

// One player's lines in the sliced ELLPACK layout: sorted by length, and interleaved `slice_width`
// at a time. The lines of a slice are about as long, so its loop needs little padding, and ends
// where the processor expects it to.
struct Slices {
  std::vector<std::uint32_t> strategies;  // longest line first
  std::vector<Index> starts{0};           // of each slice, in `values` and `indices`
  std::vector<float> values;
  std::vector<std::int32_t> indices;

  [[nodiscard]] Index count() const { return starts.size() - 1; }

  /// Makes room for lines of the given lengths, and returns where each one starts.
  std::vector<Index> lay_out(const std::vector<Index>& lengths) {
    strategies.resize(lengths.size());
    std::iota(strategies.begin(), strategies.end(), 0);
    std::stable_sort(strategies.begin(), strategies.end(),
                     [&](Index a, Index b) { return lengths[a] > lengths[b]; });
    std::vector<Index> first(lengths.size());
    for (Index rank = 0; rank < strategies.size(); ++rank) {
      if (rank % slice_width == 0) {
        starts.push_back(starts.back() + slice_width * lengths[strategies[rank]]);
      }
      first[strategies[rank]] = starts[rank / slice_width] + rank % slice_width;
    }
    values.resize(starts.back());
    indices.resize(starts.back());
    return first;
  }

  /// Calls `visit(strategy, opponent's strategy, value)`, on the padding's zeros too.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (Index rank = 0; rank < strategies.size(); ++rank) {
      const Index slice = rank / slice_width;
      for (Index p = starts[slice] + rank % slice_width; p < starts[slice + 1]; p += slice_width) {
        visit(strategies[rank], static_cast<Index>(indices[p]), static_cast<double>(values[p]));
      }
    }
  }
};

class SparseRough final : public RoughPayoffs {
 public:
  explicit SparseRough(const MatrixGame& game) : threads_(game.threads()) {
    const Matrix matrix = game.matrix().to_sparse();
    PerPlayer<std::vector<Index>> lengths{std::vector<Index>(matrix.lines()),
                                          std::vector<Index>(matrix.length())};
    for (Index k = 0; k < matrix.lines(); ++k) {
      lengths[0][k] = matrix.positions(k).size();
      for (const Index position : matrix.positions(k)) ++lengths[1][position];
    }
    PerPlayer<std::vector<Index>> next{slices_[0].lay_out(lengths[0]),
                                       slices_[1].lay_out(lengths[1])};
    const auto place = [&](Index side, Index line, Index position, float value) {
      slices_[side].values[next[side][line]] = value;
      slices_[side].indices[next[side][line]] = static_cast<std::int32_t>(position);
      next[side][line] += slice_width;
    };
    std::vector<float> narrowed(matrix.length());
    for (Index k = 0; k < matrix.lines(); ++k) {
      rough_.narrow(matrix.line(k), 0, 1 / game.spread(), narrowed.data());
      const float* value = narrowed.data();
      for (const Index position : matrix.positions(k)) {
        place(0, k, position, *value);
        place(1, position, k, *value++);
      }
    }
    if (matrix.order() == Order::column_major) std::swap(slices_[0], slices_[1]);
  }

  [[nodiscard]] double shift() const override { return 0; }

  double multiply(Index player, std::span<const float> v, std::span<float> out) override {
    const Slices& slices = slices_[player];
    constexpr Index effort_per_entry = 6;
    const Index effort = effort_per_entry * slices.values.size();
    parallel_split(slices.count(), effort, threads_, [&](Range share) {
      for (Index slice = share.start; slice < share.start + share.size; ++slice) {
        const Index start = slices.starts[slice];
        std::array<float, slice_width> products{};
        rough_.multiply_slice(slices.values.data() + start, slices.indices.data() + start,
                              (slices.starts[slice + 1] - start) / slice_width, v.data(),
                              products.data());
        const Index first = slice * slice_width;
        for (Index k = 0; k < std::min(slice_width, out.size() - first); ++k) {
          out[slices.strategies[first + k]] = products[k];
        }
      }
    });
    return static_cast<double>(effort);
  }

  // A sparse line's mean is small beside its spread, so it is taken as 0.
  [[nodiscard]] std::vector<Moments> moments(Index player, std::span<const float> weights,
                                             std::span<const float> /*means*/) const override {
    std::vector<Moments> lines(slices_[player].strategies.size());
    slices_[player].for_each_entry([&](Index line, Index position, double value) {
      lines[line].variance += value * value * weights[position];
    });
    return lines;
  }

  [[nodiscard]] Vector column_maxima() const override {
    Vector maxima(slices_[column_player].strategies.size());
    slices_[column_player].for_each_entry([&](Index line, Index /*position*/, double value) {
      maxima[line] = std::max(maxima[line], value);
    });
    return maxima;
  }

 private:
  const RoughKernels& rough_ = kernels<RoughKernels>();
  int threads_;
  PerPlayer<Slices> slices_;
};

}  // namespace

std::unique_ptr<RoughPayoffs> make_sparse_rough(const MatrixGame& game) {
  return std::make_unique<SparseRough>(game);
}

}  // namespace poise
