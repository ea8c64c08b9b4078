#include "core/vectors.hpp"
#include "geometry/simplex_kernels.hpp"
#include "poise/geometry/potential.hpp"

namespace poise {
namespace {

class EuclideanMirror final : public Mirror {
 public:
  explicit EuclideanMirror(SetPtr set) : set_(std::move(set)), diameter_(set_->diameter()) {}

  void encode(In x, Out theta) const override { copy(x, theta); }

  void decode(Out theta, Out x) const override {
    set_->project(theta, x);
    copy(x, theta);
  }

  [[nodiscard]] bool invert(In theta, Out x) const override {
    copy(theta, x);
    return true;
  }

  [[nodiscard]] double divergence(const MirrorPoint& to, const MirrorPoint& from) const override {
    return squared_distance(to.x, from.x) / 2;
  }

  [[nodiscard]] double reach(const MirrorPoint& /*from*/) const override {
    return diameter_ * diameter_ / 2;
  }

  [[nodiscard]] bool bounded() const override { return diameter_ * diameter_ < infinity; }

  [[nodiscard]] double convexity() const override { return 1; }

 private:
  SetPtr set_;
  double diameter_;
};

}  // namespace

std::unique_ptr<const Mirror> Euclidean::on(const SetPtr& set) const {
  return std::make_unique<EuclideanMirror>(set);
}

void Euclidean::to_weights(In dual, Out x, bool /*centred*/) const {
  std::ranges::transform(dual, x.begin(), [](double value) { return std::max(value, 0.0); });
}

void Euclidean::to_dual(In x, Out dual) const { copy(x, dual); }

void Euclidean::to_function(In x, Out values) const {
  std::ranges::transform(x, values.begin(), [](double value) { return value * (value / 2); });
}

Shift Euclidean::to_simplex(In theta, Out x, double /*guess*/) const {
  return kernels<SimplexKernels>().project(theta, 1, x, /*threads=*/0);
}

double Euclidean::bregman(Weights to, Weights from) const {
  return squared_distance(to.x, from.x) / 2;
}

}  // namespace poise
