#include "core/vectors.hpp"
#include "poise/geometry/mirror.hpp"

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

}  // namespace poise
