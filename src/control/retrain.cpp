#include "poise/control/retrain.hpp"

#include <cmath>

#include "control/headline.hpp"
#include "control/journal.hpp"
#include "control/refit_learners.hpp"
#include "control/refit_loop.hpp"
#include "control/refit_record.hpp"
#include "control/samples.hpp"
#include "control/slope_estimate.hpp"
#include "control/ties.hpp"
#include "core/vectors.hpp"
#include "poise/geometry/box.hpp"

namespace poise {
namespace {

constexpr Index most_noisy_probes = 24;
// A fit is taken for exact after this many refits in which a jolt of a hundred tolerances would
// have shown. One that comes in a fifth of the refits falls among them in 19 runs of 20.
constexpr Index fewest_exact = 14;
// What an exact fit with a kink or a sharp bend may pay for looking jolted.
constexpr Index most_false_alarms = 3;

// The caller's refit. Whether it is noisy shows when a point is measured again.
class Retraining final : public MapRefit {
 public:
  Retraining(const Map& refit, Learner& learner, const RetrainOptions& options, RefitClock& clock)
      : MapRefit(learner.ask().size()),
        refit_(refit),
        over_(*learner.set()),
        settle_(dynamic_cast<Settle*>(&learner)),
        options_(options),
        clock_(clock),
        raw_(over_.dim()) {}

  // A refit that jumps is made again, since only noise would jump elsewhere.
  void apply(In x, Out image) override {
    if (!refit_once(x, image) || noisy()) return;
    record_.add(x, image);
    if (ties_.note(x, raw_, doubt())) repeat(x, image, 2);
  }

  [[nodiscard]] Certificate grade(In x) const override {
    Certificate found = MapRefit::grade(x);
    const double spread = settle_ != nullptr ? settle_->noise() : noise_;
    if (spread > 0) found = {.measure = Measure::estimate, .value = found.value + 2 * spread};
    return found;
  }

  Certificate certify(In x, std::optional<double> earlier) override {
    query(x, 0);
    const Certificate first = MapRefit::grade(x);
    note_residual(x);
    const double doubt = 1e-3 * std::max(first.value, clock_.progress.tolerance);
    const double drift = earlier ? std::abs(first.value - *earlier) : 0;
    if (settle_ != nullptr) noise_ = settle_->noise();
    if (noise_ == 0 && drift > doubt + first.floor && drift < infinity)
      note_noise(drift * drift / 2, 1);
    // One repeat is enough for a figure that claims no convergence.
    const bool claims = first.value <= clock_.progress.tolerance;
    if ((earlier && noise_ <= doubt && !claims) || first.value == infinity) return first;
    const Index before = calls_;
    // Another method creeps on after a jolt, which would pass for quiet.
    if (settle_ == nullptr) ties_.restart();
    const bool agrees = earlier && noise_ <= doubt && ties_.owed() == 0;
    Certificate found = agrees ? first : certify_by_samples(x, first, doubt);
    if (claims && found.measure == Measure::residual) {
      audit(x, fewest_exact - 1);
      // The probes may show noise, or a fit that takes few values.
      clock_.attempt([&] {
        const Index unprobed = calls_;
        if (!noisy()) judge(x);
        if (calls_ > unprobed && false_alarms_ < most_false_alarms) audit(x, 0);
        repeat(x, refitted(), 1, /*last=*/true);
      });
      if (noisy() || (ties_.owed() > 0 && left() > 0)) found = certify_by_samples(x, first, doubt);
      if (found.measure == Measure::estimate) stability_.reset();
    }
    found.calls = 1 + calls_ - before;
    return found;
  }

  [[nodiscard]] bool spent(Index calls) const override {
    if (settle_ == nullptr || !(settle_->residual() < 10 * settle_->noise())) return false;
    const Index most = options_.stop.max_calls;
    const double reach = 3 * settle_->noise() / std::sqrt(static_cast<double>(most) / 5);
    const bool hopeless = reach > clock_.progress.tolerance;
    return calls + batch() + most_noisy_probes >=
           (hopeless ? std::min(most, options_.max_noisy_calls) : most);
  }

  // For the point that was certified last.
  void judge(In x) {
    if (!options_.stability) return;
    const auto probe = [&](In point, Out image) { apply(point, image); };
    const bool rough = noise() > faint_noise * norm(x);
    const Index probes = std::min(spare(), rough ? most_noisy_probes : probes_after(calls_));
    if (settle_ != nullptr) {
      stability_ = settle_->stability(probe, probes);
      return;
    }
    if (!std::equal(x.begin(), x.end(), measured_at_.begin(), measured_at_.end())) {
      query(x, 0);
      note_residual(x);
    }
    stability_ = SlopeEstimate({measured_at_, residual_}, noise_).stability(over_, probe, probes);
  }

  // Checks and probes deploy other parameters, which must not be the ones left running.
  void leave_deployed(In x) {
    if (std::ranges::equal(x, deployed_)) return;
    refit_(x, raw_);
    ++calls_;
  }

  [[nodiscard]] const std::optional<Stability>& stability() const { return stability_; }
  [[nodiscard]] Index calls() const { return calls_; }
  [[nodiscard]] double noise() const {
    return noise_ == 0 && settle_ != nullptr ? settle_->noise() : noise_;
  }

 private:
  [[nodiscard]] Index batch() const { return std::max<Index>(6, calls_ / 4); }

  [[nodiscard]] Index left() const {
    return options_.stop.max_calls - std::min(options_.stop.max_calls, calls_);
  }
  // The last refit is kept for the answer.
  [[nodiscard]] Index spare() const { return std::max<Index>(left(), 1) - 1; }
  [[nodiscard]] bool noisy() const { return noise() > doubt(); }
  // Refits that differ by no more agree.
  [[nodiscard]] double doubt() const { return 1e-3 * clock_.progress.tolerance; }

  // Returns whether it is finite.
  bool refit_once(In x, Out image) {
    clock_.check();
    deployed_.assign(x.begin(), x.end());
    refit_(x, raw_);
    ++calls_;
    const bool finite = all_finite(raw_);
    if (finite) {
      over_.project(raw_, image);
    } else {
      copy(raw_, image);
    }
    return finite;
  }

  // Makes a refit again until it differs, at most so many times.
  void repeat(In x, In refit, Index times, bool last = false) {
    Vector again(x.size());
    for (Index k = 0; k < times && (last ? left() : spare()) > 0 && !noisy(); ++k) {
      if (!refit_once(x, again)) return;
      const double squares = squared_distance(refit, again);
      if (squares > doubt() * doubt()) note_noise(squares / 2, 1);
    }
  }

  // Makes again the refits that no smooth map explains. Then, until `wanted` have been checked,
  // those that could hide the largest jolts.
  void audit(In x, Index wanted) {
    using Suspect = RefitRecord::Suspect;
    std::vector<Suspect> suspects = record_.suspects(x, refitted(), clock_.progress.tolerance);
    const auto try_worst = [&](double Suspect::* measure, double least) {
      const auto worst = std::ranges::max_element(suspects, {}, measure);
      if (worst == suspects.end() || !((*worst).*measure > least)) return false;
      repeat(worst->entry->x, worst->entry->refit, 1);
      worst->note_repeat();
      return true;
    };
    while (false_alarms_ < most_false_alarms && try_worst(&Suspect::surprise, 2)) ++false_alarms_;
    const auto checked = [&] {
      const auto hides = [&](const Suspect& one) {
        return one.entry->repeats == 0 && one.misfit > 100 * clock_.progress.tolerance;
      };
      return calls_ - static_cast<Index>(std::ranges::count_if(suspects, hides));
    };
    while (checked() < wanted && spare() > 0 && !noisy()) {
      if (!try_worst(&Suspect::misfit, 0)) repeat(x, refitted(), 1);
    }
  }

  void note_residual(In x) {
    residual_.resize(x.size());
    add_scaled(refitted(), -1, x, residual_);
    measured_at_.assign(x.begin(), x.end());
  }

  void note_noise(double squares, double freedom) {
    noise_ = std::sqrt(squares / freedom);
    if (settle_ != nullptr && settle_->noise() == 0) settle_->tell_noise(squares, freedom);
  }

  // Refits that differ by at most `doubt` agree.
  Certificate certify_by_samples(In x, Certificate first, double doubt) {
    const Index ties =
        1 + (first.value <= clock_.progress.tolerance ? std::max<Index>(ties_.owed(), 1) : 2);
    const Index count =
        std::max<Index>(2, std::min(std::max(batch(), noise_ <= doubt ? ties : 0), left() + 1));
    Vector change(x.size());
    double squares = 0;
    for (Index k = 2; k <= count; ++k) {
      query(x, 0);
      const double share = 1 / static_cast<double>(k);
      add_scaled(refitted(), -1, x, change);
      add_scaled(change, -1, residual_, change);
      add_scaled(residual_, share, change, residual_);
      squares += (1 - share) * dot(change, change);
      if (k >= std::min(ties, count) && squares <= doubt * doubt && noise_ <= doubt) return first;
    }
    if (!(squares < infinity)) return {.measure = Measure::estimate};
    if (squares > doubt * doubt || noise_ == 0) note_noise(squares, static_cast<double>(count - 1));
    const double half_width =
        student_quantile(count - 1) * noise_ / std::sqrt(static_cast<double>(count));
    return {.measure = Measure::estimate, .value = norm(residual_) + half_width};
  }

  const Map& refit_;
  const Set& over_;
  Settle* settle_;
  const RetrainOptions& options_;
  RefitClock& clock_;
  Vector raw_;
  Vector deployed_;
  Index calls_ = 0;
  Vector measured_at_;
  Vector residual_;
  double noise_ = 0;
  TieWatch ties_;
  RefitRecord record_;
  Index false_alarms_ = 0;
  std::optional<Stability> stability_;
};

std::string_view remedy(const RetrainResult& result, bool automatic, bool settled) {
  if (result.status == Status::interrupted) return "These are the best parameters so far.";
  if (result.status == Status::time_limit) return "Raise max_seconds, or loosen tol.";
  if (result.status == Status::non_finite && result.residuals.size() <= 1) {
    return "Start from parameters at which the fit works.";
  }
  if (!automatic) return "The default method also settles where this one cycles or diverges.";
  if (settled) {
    return "x has settled as far as this noise allows. For more digits, collect more data for "
           "each refit or raise max_calls; or loosen tol.";
  }
  if (result.status == Status::call_limit) return "Raise max_calls, or loosen tol.";
  if (result.status == Status::stalled) return "Tighten the fit's own tolerance, or loosen tol.";
  return "There may be no stable parameters, or the fit may jump or be inexact. Regularise it, "
         "tighten its tolerance, or keep the parameters in a set with over.";
}

RetrainResult run_retraining(const Map& refit, In x0, const RetrainOptions& options) {
  if (x0.empty()) refuse("the starting parameters are empty; give at least one");
  const SetPtr over = options.over ? options.over : whole_space(x0.size());
  check_vector(x0, over->dim(), "the starting parameters");
  Vector start(x0.size());
  over->project(x0, start);
  const auto learner = make_refit_learner(options.method, options.damping, over, start, false);
  if (!learner) {
    refuse("method is '", options.method, "'; choose auto, greedy, damped or follow-the-leader");
  }
  const auto* settle = dynamic_cast<const Settle*>(learner.get());
  RefitClock clock(options.stop, options.observer);
  Retraining retraining(refit, *learner, options, clock);
  RetrainResult result{play_refits(retraining, *learner, clock, {.patient = settle == nullptr})};
  result.noise = retraining.noise();

  const bool settled = settle != nullptr && settle->in_noise();
  // A point that has run far off has a small residual only beside its own size.
  const bool near =
      result.certificate.value <= 1e-3 * std::min(norm(result.x), std::max(1.0, norm(start)));
  if (result.converged() || settled || near) {
    if (!retraining.stability()) clock.attempt([&] { retraining.judge(result.x); });
    result.stability = retraining.stability();
    if (clock.halted() == Status::time_limit) {
      retraining.leave_deployed(result.x);
    } else {
      clock.attempt([&] { retraining.leave_deployed(result.x); });
    }
    // The answer stands if the clock ran out just now, but Ctrl-C must not be swallowed.
    if (clock.halted() == Status::interrupted) result.status = Status::interrupted;
  }
  result.calls = retraining.calls();
  result.seconds = clock.seconds();

  result.report = headline(result);
  if (result.certificate.measure == Measure::estimate) {
    result.report +=
        concat("\nThe refits are noisy: each is off by about ", to_text(result.noise, 2), ".");
  } else if (result.converged()) {
    result.report += " None showed noise.";
  }
  if (result.stability) result.report += concat("\n", result.stability->summary());
  if (!result.converged())
    result.report += concat("\n", remedy(result, settle != nullptr, settled));
  return result;
}

}  // namespace

RetrainResult retrain(const Map& refit, In x0, const RetrainOptions& options) {
  RetrainOptions own = options;
  Journal journal(own.stop, x0);
  Vector deployed;
  const Map deploy = [&](In x, Out image) {
    deployed.assign(x.begin(), x.end());
    refit(x, image);
  };
  RetrainResult result =
      journal.run([&] { return run_retraining(journal.kept(deploy, x0.size()), x0, own); });
  // The last refit of a resumed run may have come from its checkpoint.
  Vector unused(x0.size());
  if (result.converged() && deployed != result.x) refit(result.x, unused);
  return result;
}

}  // namespace poise
