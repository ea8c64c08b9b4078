#include "vi/noisy.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/vectors.hpp"
#include "solve/watch.hpp"

namespace poise {
namespace {

// The running mean of samples of F at one point, and their spread about it (Welford's recurrence).
class SampleMean {
 public:
  explicit SampleMean(const OperatorProblem& problem)
      : problem_(problem), mean_(problem.set()->dim()), sample_(mean_) {}

  void clear() {
    fill(mean_, 0);
    count_ = 0;
    squares_ = 0;
  }

  void draw(In x) {
    problem_.apply(x, sample_);
    const double share = 1 / static_cast<double>(++count_);
    add_scaled(sample_, -1, mean_, sample_);
    add_scaled(mean_, share, sample_, mean_);
    squares_ += (1 - share) * dot(sample_, sample_);
  }

  [[nodiscard]] In mean() const { return mean_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] double spread() const { return std::sqrt(squares_ / static_cast<double>(count_)); }

  void visit(Fields& fields) {
    fields("mean", mean_);
    fields("count", count_);
    fields("squares", squares_);
  }

 private:
  const OperatorProblem& problem_;
  Vector mean_;
  Vector sample_;
  Index count_ = 0;
  double squares_ = 0;
};

// The certificates of one solve so far, which share its risk, and the samples that they drew.
struct Tally {
  Index certificates = 0;
  Index drawn = 0;
};

// Extragradient steps on means of batches. It proposes the mean of each epoch's points, in which
// the noise cancels as the root of the epoch's calls (Polyak and Juditsky, 1992). Epochs and
// batches both grow, so the points also settle, which removes the bias of a curved F or a boundary.
class NoisyMethod final : public Method {
 public:
  NoisyMethod(const OperatorProblem& problem, In x0, double noise)
      : problem_(problem), noise_(noise), samples_(problem), x_(x0.size()) {
    check_vector(x0, problem.set()->dim(), "x0");
    problem.prox(x0, epsilon * epsilon, x_);
    f_ = z_ = probe_ = mean_ = proposal_ = x_;
  }

  Work step(double /*target*/) override {
    // No guess at the residual is offered: the ends of the epochs are the times to certify.
    Work work{.calls = 1, .estimate = infinity};
    ++calls_;
    samples_.draw(probing_ ? probe_ : x_);
    if (static_cast<double>(samples_.count()) < batch_) return work;
    if (probing_) {
      correct();
    } else {
      work.failure = predict();
    }
    samples_.clear();
    if (static_cast<double>(steps_) >= epoch_) {
      work.polished = true;
      end_epoch();
    }
    return work;
  }

  [[nodiscard]] std::vector<Candidate> candidates() const override {
    return {{PointKind::average, proposal_}};
  }

  [[nodiscard]] Index calls() const { return calls_; }
  [[nodiscard]] double epoch() const { return epoch_; }
  /// The certificates' own state, kept here so that a checkpoint holds it.
  [[nodiscard]] Tally& tally() { return tally_; }

  void visit(Fields& fields) override {
    check_noise_alike(fields, true);
    fields.part("samples", samples_);
    fields("x", x_);
    fields("f", f_);
    fields("probe", probe_);
    fields("mean", mean_);
    fields("proposal", proposal_);
    fields("step", step_);
    fields("batch", batch_);
    fields("epoch", epoch_);
    fields("steps", steps_);
    fields("calls", calls_);
    fields("probing", probing_);
    fields("shortened", shortened_);
    fields("certificates", tally_.certificates);
    fields("drawn", tally_.drawn);
  }

 private:
  std::optional<Status> predict() {
    if (!all_finite(samples_.mean())) {
      if (step_ == 0 || !(step_ > 1e-300)) return Status::non_finite;
      // The last probe is a point where F was finite.
      x_ = probe_;
      shorten();
      return std::nullopt;
    }
    copy(samples_.mean(), f_);
    if (step_ == 0) step_ = 1e-2 * std::max(1.0, norm(x_)) / (norm(f_) + noise_);
    if (!(norm(x_) < 1e100)) return Status::diverging;
    move(f_, probe_);
    probing_ = true;
    return std::nullopt;
  }

  void correct() {
    probing_ = false;
    // Only the part of F's change that noise cannot explain counts against the step.
    const double change = std::sqrt(squared_distance(samples_.mean(), f_)) -
                          3 * noise_ / std::sqrt(static_cast<double>(samples_.count()));
    if (!(step_ * change <= 0.5 * std::sqrt(squared_distance(probe_, x_)))) {
      probe_ = x_;
      shorten();
      return;
    }
    move(samples_.mean(), x_);
    add_scaled(probe_, -1, mean_, z_);
    add_scaled(mean_, 1 / static_cast<double>(++steps_), z_, mean_);
    if (!shortened_ && epoch_ == first_epoch) step_ *= 1.5;
  }

  void move(In along, Out to) {
    add_scaled(x_, -step_, along, z_);
    problem_.prox(z_, step_, to);
  }

  void shorten() {
    step_ /= 3;
    shortened_ = true;
  }

  void end_epoch() {
    problem_.prox(mean_, epsilon * epsilon, proposal_);
    // A step that no epoch objects to grows, but only while the points go one way: among points
    // that merely jitter, a longer step would add to the jitter.
    const double drift = std::sqrt(squared_distance(x_, mean_));
    if (!shortened_ && drift > step_ * noise_ * std::sqrt(epoch_ / batch_)) step_ *= 2;
    shortened_ = false;
    steps_ = 0;
    epoch_ *= 1.4;
    batch_ *= 1.4;
  }

  static constexpr double first_epoch = 16;

  const OperatorProblem& problem_;
  double noise_;
  SampleMean samples_;
  Vector x_;
  Vector f_;
  Vector z_;
  Vector probe_;
  Vector mean_;
  Vector proposal_;
  double step_ = 0;
  double batch_ = 1;
  double epoch_ = first_epoch;
  Index steps_ = 0;
  Index calls_ = 0;
  bool probing_ = false;
  bool shortened_ = false;
  Tally tally_;
};

// Grades points on fresh samples. It serves one solve, whose certificates it counts in order to
// share the risk among them, and whose work so far sets how many samples each is worth.
class SampledProblem final : public Problem {
 public:
  SampledProblem(const OperatorProblem& problem, NoisyMethod& method, const OperatorNoise& noise,
                 const StopRule& stop)
      : problem_(problem),
        method_(method),
        noise_(noise),
        stop_(stop),
        watch_(stop.max_seconds, no_observer_) {}

  [[nodiscard]] const SetPtr& set() const override { return problem_.set(); }
  [[nodiscard]] Traits traits() const override { return {}; }
  [[nodiscard]] std::unique_ptr<Loss> make_loss() const override { return problem_.make_loss(); }

  // The mean of N errors is longer than size * (1 + sqrt(2 ln(1 / risk))) / sqrt(N) with
  // probability at most `risk`: by McDiarmid's inequality if they are bounded, by Gaussian
  // concentration if not. The residual moves by no more than F(x) does. The risks 1 / (j (j + 1))
  // add up to 1.
  [[nodiscard]] Certificate certify(In x) const override {
    if (last_epoch_ == method_.epoch() && std::ranges::equal(x, last_point_))
      return {.measure = last_.measure, .value = last_.value, .calls = 0};
    Tally& tally = method_.tally();
    const auto j = static_cast<double>(++tally.certificates);
    const double risk = (1 - noise_.confidence) / (j * (j + 1));
    const double width = noise_.size * (1 + std::sqrt(-2 * std::log(risk)));

    const Index left = stop_.max_calls - std::min(stop_.max_calls, method_.calls() + tally.drawn);
    const Index wanted = std::min(2 * method_.calls(), left);
    SampleMean samples(problem_);
    do {
      samples.draw(x);
    } while (samples.count() < wanted && watch_.seconds() < stop_.max_seconds);
    tally.drawn += samples.count();
    check_spread(samples);

    Vector scratch(2 * x.size());
    const double padding = width / std::sqrt(static_cast<double>(samples.count()));
    last_epoch_ = method_.epoch();
    last_point_.assign(x.begin(), x.end());
    return last_ = {
               .measure = Measure::residual_bound,
               .value = problem_.residual(x, samples.mean(), scratch) + padding + epsilon * norm(x),
               .calls = samples.count()};
  }

 private:
  // The margin is six standard deviations of the spread of one Gaussian coordinate, or more.
  void check_spread(const SampleMean& samples) const {
    const double margin = 1 + 6 / std::sqrt(static_cast<double>(samples.count()));
    if (samples.spread() > margin * noise_.size && samples.spread() < infinity) {
      refuse("noise is ", noise_.size, ", but the norm of F's error is about ",
             to_text(samples.spread(), 3), "; raise noise to at least that");
    }
  }

  const OperatorProblem& problem_;
  NoisyMethod& method_;
  OperatorNoise noise_;
  StopRule stop_;
  Observer no_observer_;
  Watch watch_;
  // A checkpoint asks again about the point of the same epoch, which is not worth new samples.
  mutable double last_epoch_ = 0;
  mutable Vector last_point_;
  mutable Certificate last_;
};

}  // namespace

void check_noise_alike(Fields& fields, bool noisy) {
  if (fields.present("noisy", noisy) != noisy) {
    refuse("it was saved ", noisy ? "without" : "with",
           " noise; do the same again, or name a new file");
  }
}

Result solve_noisy(const OperatorProblem& problem, In x0, const OperatorNoise& noise,
                   const Options& options) {
  check_positive(noise.size, "noise");
  if (!(noise.confidence > 0 && noise.confidence < 1)) {
    refuse("confidence is ", noise.confidence, "; it must lie between 0 and 1");
  }
  NoisyMethod method(problem, x0, noise.size);
  return solve(SampledProblem(problem, method, noise, options.stop), method, options);
}

}  // namespace poise
