#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "geometry/simplex_kernels.hpp"
#include "poise/geometry/mirror.hpp"
#include "poise/geometry/product.hpp"
#include "poise/geometry/simplex.hpp"

namespace poise {
namespace {

class EntropyMirror final : public Mirror {
 public:
  explicit EntropyMirror(const SetPtr& set) { add_simplices(set, 0); }

  void encode(In x, Out theta) const override {
    for (Index i = 0; i < x.size(); ++i) {
      if (!(x[i] > 0)) {
        refuse("the point is ", x[i], " at index ", i,
               ", and with Entropy a weight of 0 stays 0 for ever; make every weight positive");
      }
      theta[i] = std::log(x[i]);
    }
  }

  void decode(Out theta, Out x) const override {
    for (const auto& [range, total] : simplices_) {
      const auto [largest, rest] =
          kernels<SimplexKernels>().softmax(range.of(theta), total, range.of(x));
      for (double& value : range.of(theta)) value = (value - largest) + rest;
    }
  }

  [[nodiscard]] double divergence(const MirrorPoint& to, const MirrorPoint& from) const override {
    return std::max(0.0, dot(to.x, to.theta) - dot(to.x, from.theta));
  }

  [[nodiscard]] double reach(const MirrorPoint& from) const override {
    double farthest = 0;
    for (const auto& [range, total] : simplices_) {
      farthest += total * (std::log(total) - survey(range.of(In(from.theta))).least);
    }
    return farthest;
  }

  [[nodiscard]] bool bounded() const override { return false; }

  [[nodiscard]] double convexity() const override {
    double least = infinity;
    for (const Placed& simplex : simplices_) least = std::min(least, 1 / simplex.total);
    return least;
  }

 private:
  struct Placed {
    Range range;
    double total;
  };

  void add_simplices(const SetPtr& set, Index start) {
    if (const auto* simplex = dynamic_cast<const Simplex*>(set.get())) {
      simplices_.push_back({{start, simplex->dim()}, simplex->total()});
    } else if (const auto* product = dynamic_cast<const Product*>(set.get())) {
      for (const Factor& factor : product->factors()) {
        add_simplices(factor.set, start + factor.range.start);
      }
    } else {
      refuse("Entropy needs a Simplex or a Product of them; on this set use Euclidean");
    }
  }

  std::vector<Placed> simplices_;
};

}  // namespace

std::unique_ptr<const Mirror> Entropy::on(const SetPtr& set) const {
  return std::make_unique<EntropyMirror>(set);
}

}  // namespace poise
