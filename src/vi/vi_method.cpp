#include "poise/vi/vi_method.hpp"

#include <cmath>

#include "core/check.hpp"
#include "core/random.hpp"
#include "core/vectors.hpp"
#include "vi/newton_search.hpp"
#include "vi/noisy.hpp"
#include "vi/rescaled_search.hpp"

namespace poise {
namespace {

constexpr Index most_memory = 1000;
// The accelerated search is slow after this many trials that fail to halve its merit. The plain one
// then gets one trial in `turns`.
constexpr Index slow_after = 2000;
constexpr Index turns = 4;
// After this many, the rescaled search gets a turn for every two more, and all the turns for as
// long as it keeps halving its own residual. It has the last word for `last_chance` calls.
constexpr Index rescale_after = 100;
constexpr Index last_chance = 2000;
constexpr Index most_starts = 13;

}  // namespace

Index default_memory(Index n) {
  // A memory near n lets a burst solve an affine problem outright, and is cheap while n is small.
  return std::clamp<Index>((1U << 21U) / std::max<Index>(n, 1), 3, n <= 4096 ? 64 : 20);
}

class VIMethod::Impl {
 public:
  Impl(const OperatorProblem& problem, In x0, Index memory)
      : restated_(Equilibrated::of(problem)),
        problem_(restated_ ? restated_->problem() : problem),
        evaluator_(problem_, restated_.get()),
        x0_(x0.begin(), x0.end()),
        memory_(memory) {
    check_vector(x0, evaluator_.dim(), "x0");
    if (norm(x0) > 1e150) refuse("x0 is longer than 1e150; rescale the problem");
    if (memory > most_memory) refuse("memory is ", memory, "; the most is ", most_memory);
    if (restated_) x0_ = restated_->from_original(x0);
    const Box* const box = problem_.plain_box();
    if (box != nullptr && memory > 0 && x0.size() <= NewtonSearch::most_coordinates) {
      newton_.emplace(*box, evaluator_);
    }
  }

  Work step(double target) {
    const Index calls = evaluator_.calls();
    const double error = evaluator_.least_error();
    evaluator_.aim_at(target);
    const std::optional<Status> failure = main_ ? advance(*main_, target) : find_start();
    return {.calls = evaluator_.calls() - calls,
            .estimate = evaluator_.least_error(),
            .polished = error > target && evaluator_.least_error() <= target,
            .failure = failure};
  }

  [[nodiscard]] Vector best() const {
    Vector x(x0_.size());
    if (const PointPtr& point = evaluator_.best()) {
      copy(point->x, x);
    } else {
      problem_.prox(x0_, epsilon * epsilon, x);
    }
    if (restated_) restated_->to_original(x, x);
    return x;
  }

  void visit(Fields& fields) {
    check_noise_alike(fields, false);
    Index memory = memory_;
    fields("memory", memory);
    if (memory != memory_)
      refuse("it was saved with another method or memory (", memory,
             " past points); give the same again, or name a new file");
    visit_prox(fields);
    fields.part("evaluator", evaluator_);
    evaluator_.visit_point(fields.within("start"), start_);
    Search::visit(fields.within("main"), main_, evaluator_, memory_, bounded());
    Search::visit(fields.within("plain"), plain_, evaluator_, 0, bounded());
    if (fields.present("rescaling", rescaled_.has_value())) fields.part("rescaled", rescaled());
    if (newton_) fields.part("newton", *newton_);
    fields("next_newton", next_newton_);
    fields("next_probes", next_probes_);
    fields("turn", turn_);
    fields.require((start_ && evaluator_.best()) || !main_);
  }

 private:
  // The saved points must lie in this set. It and the penalty are told by where the prox takes a
  // near point and two far ones.
  void visit_prox(Fields& fields) const {
    Vector lengths;
    Vector point(x0_.size());
    Vector nearest(x0_.size());
    for (const double size : {1.0, 1e6, -1e6}) {
      for (Index i = 0; i < point.size(); ++i) point[i] = size * (uniform(2, i) - 0.5);
      problem_.prox(point, 1, nearest);
      lengths.push_back(norm(nearest));
      lengths.push_back(std::sqrt(squared_distance(point, nearest)));
    }
    Vector saved = lengths;
    fields("prox", saved);
    for (Index k = 0; k < lengths.size(); ++k) {
      if (!(std::abs(saved[k] - lengths[k]) <= 1e-6 * (1 + lengths[k]))) {
        refuse("this checkpoint is of another set or penalty; name a new file, or delete this one");
      }
    }
  }

  // Tries x0 and, if F is not finite there, points ever farther to either side of it.
  std::optional<Status> find_start() {
    const Out z = evaluator_.z();
    copy(x0_, z);
    if (const Index tried = evaluator_.calls(); tried > 0) {
      const double spread = (tried % 2 == 1 ? 1e-3 : -1e-3) * std::pow(10, (tried - 1) / 2);
      for (Index i = 0; i < z.size(); ++i) {
        z[i] += spread * std::max(1.0, std::abs(z[i])) * (0.5 + uniform(tried, i));
      }
      // A coordinate that the set sends straight back goes the other way, off its bound.
      Vector nearest(z.size());
      problem_.prox(z, epsilon * epsilon, nearest);
      for (Index i = 0; i < z.size(); ++i) {
        if (nearest[i] == x0_[i]) z[i] = 2 * x0_[i] - z[i];
      }
    }
    start_ = evaluator_.evaluate_nearest();
    if (start_->finite()) {
      main_.emplace(evaluator_, start_, memory_, bounded());
    } else if (evaluator_.calls() >= most_starts) {
      return Status::non_finite;
    }
    return std::nullopt;
  }

  std::optional<Status> advance(Search& main, double target) {
    if (newton_ && take_newton_turn(*newton_, main)) return std::nullopt;
    if (time_to_rescale(main)) {
      rescaled().advance(target);
      return std::nullopt;
    }
    const bool slow = main.trials_since_halving() > slow_after && ++turn_ % turns == 0;
    if (memory_ > 0 && (main.failure() || slow)) {
      if (!plain_) plain_.emplace(evaluator_, start_, 0, bounded());
      if (!plain_->failure()) {
        plain_->advance(target);
        return std::nullopt;
      }
    }
    if (main.failure()) return main.failure();
    main.advance(target);
    // No other search would do better than one that is down to the last digits. A huge merit at the
    // start says nothing of where those are.
    const bool exhausted = main.failure() == Status::stalled &&
                           evaluator_.least_error() <= 1e-10 * std::min(start_->merit, 1.0);
    return exhausted || evaluator_.least_error() == 0 ? std::optional(Status::stalled)
                                                      : std::nullopt;
  }

  // Its tries come at doubling intervals, and one comes before the main search's failure stands.
  bool take_newton_turn(NewtonSearch& newton, const Search& main) {
    if (newton.active()) {
      newton.advance();
    } else if (evaluator_.calls() >= std::max(next_newton_, newton.worth_after()) ||
               (next_newton_ == 0 && main.failure())) {
      newton.start();
    } else {
      return false;
    }
    next_newton_ = 2 * evaluator_.calls();
    return true;
  }

  bool time_to_rescale(const Search& main) {
    const Index idle = main.trials_since_halving();
    if (memory_ == 0 || (idle <= rescale_after && !main.failure())) return false;
    RescaledSearch& search = rescaled();
    // Slopes that were alike may have drifted apart since.
    if (!search.active() && evaluator_.calls() >= next_probes_) {
      search.start_at(main.steps());
      next_probes_ = 2 * evaluator_.calls();
    }
    const Index patience = main.failure() ? last_chance : (idle - rescale_after) / 2;
    return search.active() && search.calls_since_halving() <= patience;
  }

  RescaledSearch& rescaled() {
    return rescaled_ ? *rescaled_ : rescaled_.emplace(problem_, evaluator_, memory_, bounded());
  }

  [[nodiscard]] bool bounded() const { return problem_.set()->diameter() < infinity; }

  std::unique_ptr<const Equilibrated> restated_;
  const OperatorProblem& problem_;  // the one that is searched
  Evaluator evaluator_;
  Vector x0_;
  Index memory_;
  PointPtr start_;
  std::optional<Search> main_;
  std::optional<Search> plain_;
  std::optional<RescaledSearch> rescaled_;
  std::optional<NewtonSearch> newton_;
  Index next_newton_ = 0;
  Index next_probes_ = 0;
  Index turn_ = 0;
};

VIMethod::VIMethod(const OperatorProblem& problem, In x0, std::optional<Index> memory)
    : impl_(std::make_unique<Impl>(problem, x0, memory.value_or(default_memory(x0.size())))) {}

VIMethod::~VIMethod() = default;

Work VIMethod::step(double target) { return impl_->step(target); }

void VIMethod::visit(Fields& fields) { impl_->visit(fields); }

std::vector<Candidate> VIMethod::candidates() const {
  std::vector<Candidate> points;
  points.push_back({PointKind::best, impl_->best()});
  return points;
}

}  // namespace poise
