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

void Euclidean::to_weights(Out dual, bool /*centred*/) const {
  for (double& value : dual) value = std::max(value, 0.0);
}

void Euclidean::to_function(Out x) const {
  for (double& value : x) value *= value / 2;
}

Shift Euclidean::to_simplex(In theta, Out x, double /*guess*/) const {
  return kernels<SimplexKernels>().project(theta, 1, x, /*threads=*/0);
}

double Euclidean::bregman(Weights to, Weights from) const {
  return squared_distance(to.x, from.x) / 2;
}

}  // namespace poise
