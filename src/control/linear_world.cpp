#include "control/controller_form.hpp"
#include "control/covariances.hpp"
#include "control/squared_error.hpp"
#include "control/worlds.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

// A system with the learner's features and the expert, in one choice of coordinates.
struct Frame {
  /// The rows of `readings` are the features, and then the expert's action.
  Frame(const SystemEntries& system, In readings, const Poll& poll)
      : n(system.states),
        seen(readings.first(readings.size() - system.b.size())),
        expert(system.b.size()),
        example(transpose_of(readings, n)),
        covariances(system, poll) {
    scale(-1, readings.subspan(seen.size()), expert);
  }

  [[nodiscard]] Vector gain_of(In weights) const {
    Vector gain(expert.size());
    add_product(-1, weights, seen, n, gain, true);
    return gain;
  }

  Index n;
  In seen;
  Vector expert;   // its gain
  Vector example;  // the transpose of the readings
  Covariances covariances;
};

class LinearWorld final : public ImitationWorld {
 public:
  LinearWorld(const SystemEntries& system, const Matrix& gain, const Matrix& features,
              const Lesson& lesson)
      : system_(system),
        count_(features.rows()),
        poll_(lesson.poll),
        objective_(count_, system.inputs, {lesson.ridge.plain()}, poll_),
        moments_(objective_.summary().size()),
        spread_(system.states * (count_ + system.inputs)) {
    const Vector expert = dense_entries(gain, {system.inputs, system.states}, "the expert's gain");
    readings_ = dense_entries(features, {count_, system.states}, "the matrix of features");
    for (const double entry : expert) readings_.push_back(-entry);
  }

  Objective& objective() override { return objective_; }
  Vector survey_features() override { return objective_.feature_sizes(); }

  Estimate visit(In weights, double expert_share, Index /*round*/) override {
    const bool first = !rotated_ && !plain_;
    if (first) form_ = controller_form(system_, readings_, poll_);
    if (first && form_) rotated_ = std::make_unique<Frame>(form_->system, form_->readings, poll_);
    const auto follow = [&](Frame& frame) {
      return frame.covariances.follow(frame.gain_of(weights), frame.expert, expert_share);
    };
    double cost = rotated_ ? follow(*rotated_) : infinity;
    resolved_ = cost < infinity && form_->resolves(rotated_->covariances.mean());
    if (!resolved_) {
      // Where the expert's states are too uneven for the form, any policy's are likely to be.
      if (first) rotated_.reset();
      if (!plain_) plain_ = std::make_unique<Frame>(system_, readings_, poll_);
      cost = follow(*plain_);
    }
    weigh(resolved_ ? *rotated_ : *plain_);
    return {-cost};
  }

  // A rehearsal takes 2 horizon band n^2 operations, and a visit about 20 n^3.
  [[nodiscard]] bool rehearses() const override {
    return resolved_ && system_.horizon <= 10 * system_.states / form_->system.band;
  }

  // The gradient is the features' covariance with the error of the action.
  void rehearse(Out weights) override {
    Frame& frame = *rotated_;
    const Vector gain = frame.gain_of(weights);
    Vector error = frame.expert;
    add_scaled(error, -1, gain, error);
    frame.covariances.multiply_by_mean(gain, form_->even_noise, error);
    objective_.descend(weights,
                       product_of(frame.seen, transpose_of(error, frame.n), system_.inputs));
  }

 private:
  void weigh(const Frame& frame) {
    const Index width = count_ + system_.inputs;
    multiply({into(spread_, width), rows_of(frame.covariances.mean(), frame.n),
              rows_of(frame.example, width)});
    multiply({into(Out(moments_).first(count_ * width), width), rows_of(frame.seen, frame.n),
              rows_of(spread_, width)});
    moments_.back() = 0;
    for (Index i = 0; i < frame.n; ++i) {
      const Range targets{i * width + count_, system_.inputs};
      moments_.back() += dot(targets.of(In(frame.example)), targets.of(In(spread_)));
    }
    objective_.restore(moments_);
  }

  const SystemEntries& system_;
  Index count_;
  Poll poll_;
  Vector readings_;
  std::unique_ptr<ControllerForm> form_;
  // Each is made when it is first needed.
  std::unique_ptr<Frame> rotated_;
  std::unique_ptr<Frame> plain_;
  bool resolved_ = false;  // whether the last visit was in the rotated frame
  SquaredError objective_;
  Vector moments_;
  Vector spread_;
};

}  // namespace

std::unique_ptr<ImitationWorld> linear_world(const LinearQuadratic& system, const Matrix& gain,
                                             const Matrix& features, const Lesson& lesson) {
  return std::make_unique<LinearWorld>(system.entries(), gain, features, lesson);
}

}  // namespace poise
