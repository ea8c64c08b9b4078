#include "poise/solve/referee.hpp"

#include "core/check.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"

namespace poise {
namespace {

void check_fit(Feedback needs, const Offers& offers, const Noise& noise) {
  if (noise.any() && !offers.gradient) {
    refuse("noise and bias are added to gradients, and this problem has none; leave them out");
  }
  if (noise.any() && needs != Feedback::gradient) {
    refuse("with noise or bias a learner is shown only a gradient, and this one needs ",
           needs == Feedback::loss ? "the whole loss" : "values", "; try MirrorDescent");
  }
  const char* const instead = offers.gradient ? "MirrorDescent" : "ValueOnly";
  const char* const given = offers.gradient ? "gradients" : "values";
  if (needs == Feedback::loss && !offers.whole()) {
    refuse("this learner needs whole losses, but the problem gives only ", given, "; try ", instead,
           ", or give the problem a best_response");
  }
  if (needs == Feedback::gradient ? !offers.gradient : needs == Feedback::values && !offers.value) {
    refuse("this learner needs ", offers.gradient ? "values" : "gradients",
           ", but the problem gives only ", given, "; try ", instead);
  }
}

}  // namespace

Referee::Referee(const Problem& problem, Learner& learner, Noise noise, Index first_round)
    : learner_(learner),
      set_(*problem.set()),
      same_set_(learner.set() == problem.set()),
      noise_(std::move(noise)),
      round_(first_round),
      loss_(problem),
      x_(set_.dim()),
      gradient_(x_),
      shown_(x_),
      scratch_(x_) {
  if (learner.set()->dim() != x_.size()) {
    refuse("the learner decides ", learner.set()->dim(), " numbers and the problem has ", x_.size(),
           "; build the learner on the problem's set");
  }
  if (first_round == 0) refuse("first_round is 0; rounds count from 1");
  if (noise_.size != 0) check_positive(noise_.size, "noise other than 0");
  if (noise_.bias != 0) check_positive(noise_.bias, "bias other than 0");
  check_fit(learner.needs(), problem.traits().offers, noise_);
}

void Referee::reveal() {
  copy(learner_.ask(), x_);
  if (!same_set_ && set_.violation(x_) > 1e-9) {
    refuse("the learner's decision lies outside the problem's set; build the learner on that set");
  }
  loss_.query(x_, round_);
  loss_.gradient(x_, gradient_);
  if (noise_.any()) spoil();
}

void Referee::spoil() {
  if (noise_.adversary) {
    noise_.adversary(round_, x_, gradient_, scratch_);
    check_vector(scratch_, x_.size(), "the bias");
  } else if (const double length = norm(gradient_); length > 1e-300) {
    scale(-noise_.bias / length, gradient_, scratch_);
  } else {
    fill(scratch_, 0);
    scratch_[0] = noise_.bias;
  }
  bias_ = norm(scratch_);
  add_scaled(gradient_, 1, scratch_, shown_);

  if (noise_.draw) {
    noise_.draw(round_, x_, scratch_);
    check_vector(scratch_, x_.size(), "the noise");
    if (noise_.size > 0 && norm(scratch_) > noise_.size * (1 + 1e-12)) {
      refuse("the noise has norm ", norm(scratch_), ", above its declared bound of ", noise_.size,
             "; raise the bound, or leave it out");
    }
    add_scaled(shown_, 1, scratch_, shown_);
  } else if (noise_.size > 0) {
    const std::uint64_t stream = substream(substream(noise_.seed, 0), round_);
    for (Index i = 0; i < x_.size(); ++i) scratch_[i] = normal(stream, i);
    add_scaled(shown_, noise_.size / std::max(norm(scratch_), 1e-300), scratch_, shown_);
  }
}

double Referee::teach() {
  return learner_.needs() == Feedback::gradient ? learner_.tell(shown())
                                                : learner_.tell_loss(loss_);
}

void Referee::fail(const InvalidArgument& error) const {
  refuse("round ", round_, ": ", error.what());
}

}  // namespace poise
