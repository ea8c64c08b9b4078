#include <nanobind/stl/pair.h>

#include "experts.hpp"
#include "poise/learners/bandit.hpp"
#include "poise/learners/experts.hpp"
#include "poise/learners/tracker.hpp"
#include "state.hpp"
#include "tensor.hpp"

namespace poise::python {
namespace {

// Who is awake: a view that lasts as long as this and the argument, and is empty if all are.
class Awake {
 public:
  explicit Awake(const MaybeArray& given) {
    if (given) view_ = bools_in(*given);
    if (!given || !view_.empty()) return;
    const Numbers numbers(*given, "awake");
    for (const double answer : numbers.view()) {
      if (answer != 0 && answer != 1) {
        throw InvalidArgument(
            nb::str("awake is {:g} at index {}; every entry must be true or false")
                .format(answer, copy_.size())
                .c_str());
      }
      copy_.push_back(answer == 1 ? 1 : 0);
    }
    if (copy_.empty()) throw InvalidArgument("awake is empty; give true or false for each expert");
    view_ = copy_;
  }

  [[nodiscard]] Mask view() const { return view_; }

 private:
  std::vector<std::uint8_t> copy_;
  Mask view_;
};

void bind_experts(const nb::module_& module) {
  nb::class_<Experts, Learner> bound(
      module, "Experts",
      "Spreads its weight over `n` experts. `method` is multi-memory (the default), ml-poly, "
      "hedge, adahedge or fixed-share; hedge and fixed-share may take a `step`.");
  bound
      .def(
          "__init__",
          [](Experts* self, std::int64_t n, const std::optional<std::string>& method,
             const StepLike& step, std::optional<double> share) {
            new (self) Experts(to_count(n, "n"), expert_options(method, step, share));
          },
          "n"_a, "method"_a = nb::none(), "step"_a = nb::none(), "share"_a = nb::none())
      .def(
          "ask",
          [](Experts& self, const std::optional<ArrayLike>& awake) {
            return to_array(self.ask(Awake(awake).view()));
          },
          "awake"_a = nb::none(), "The weights; 0 for an expert whose entry in `awake` is false.")
      .def(
          "tell",
          [](Experts& self, const ArrayLike& losses, const std::optional<ArrayLike>& awake) {
            return self.tell(Numbers(losses, "the losses").view(), Awake(awake).view());
          },
          "losses"_a, "awake"_a = nb::none(),
          "End the round with each expert's loss, and the `awake` that `ask` was given.");
  define_by_state(bound, [](const Experts& self) {
    const auto& [method, step, share] = self.options();
    return nb::make_tuple(self.set()->dim(), method, from_step(step), share);
  });
}

void bind_tracker(const nb::module_& module) {
  nb::class_<Tracker, Learner> bound(
      module, "Tracker", "Follows a best decision that moves, on a bounded set, with no tuning.");
  bound.def(
      "__init__",
      [](Tracker* self, SetPtr over, const std::optional<ArrayLike>& x0) {
        new (self) Tracker(std::move(over), to_vector(x0, "x0"));
      },
      "over"_a, "x0"_a = nb::none());
  define_by_state(bound, [](const Tracker& self) { return nb::make_tuple(self.set()); });
}

void bind_pull(const nb::module_& module) {
  nb::class_<Pull> bound(module, "Pull",
                         "An arm that was drawn, and its probability then. It serves as an index.");
  bound
      .def(
          "__init__",
          [](Pull* self, std::int64_t arm, double probability) {
            new (self) Pull{to_count(arm, "arm"), probability};
          },
          "arm"_a, "probability"_a)
      .def_ro("arm", &Pull::arm)
      .def_ro("probability", &Pull::probability)
      .def("__index__", [](const Pull& self) { return self.arm; })
      // Otherwise `pull == 3` would be silently false.
      .def("__eq__",
           [](const Pull& self, nb::handle other) {
             if (!nb::isinstance<Pull>(other)) return nb::int_(self.arm).equal(other);
             const Pull pull = nb::cast<Pull>(other);
             return self.arm == pull.arm && self.probability == pull.probability;
           })
      .def("__hash__", [](const Pull& self) { return self.arm; });
  define_by_arguments(bound,
                      [](const Pull& self) { return nb::make_tuple(self.arm, self.probability); });
}

using Bounds = std::optional<std::pair<double, double>>;

void bind_bandit(const nb::module_& module) {
  nb::class_<Bandit> bound(
      module, "Bandit",
      "Draws one of `arms`, and learns only that arm's loss. `method` is scale-free (the default), "
      "tsallis-inf (the default given a `loss_range`) or exp3, which may take a mirror and a "
      "step.");
  bound
      .def(
          "__init__",
          [](Bandit* self, std::int64_t arms, const std::optional<std::string>& method,
             const Bounds& range, std::int64_t seed, std::optional<double> unit,
             const std::optional<RegularizerPtr>& mirror, const StepLike& step) {
            BanditOptions options{.method = method.value_or(""),
                                  .seed = to_count(seed, "seed"),
                                  .unit = unit,
                                  .mirror = mirror.value_or(nullptr),
                                  .step = to_step(step)};
            if (range) options.loss_range = {range->first, range->second};
            new (self) Bandit(to_count(arms, "arms"), std::move(options));
          },
          "arms"_a, "method"_a = nb::none(), "loss_range"_a = nb::none(), "seed"_a = 0,
          "unit"_a = nb::none(), "mirror"_a = nb::none(), "step"_a = nb::none())
      .def_prop_ro("method", [](const Bandit& self) { return self.options().method; })
      .def_prop_ro(
          "probabilities", [](const Bandit& self) { return to_array(self.probabilities()); },
          "The distribution of the next pull.")
      .def("ask", &Bandit::ask, "Draw an arm. Each call is a new draw.")
      .def(
          "tell",
          [](Bandit& self, const Pull& pull, const ArrayLike& loss) {
            self.tell(pull, to_number(loss, "the loss"));
          },
          "pull"_a, "loss"_a, "Give the loss of a pull: at any time and in any order, but once.");
  define_by_state(bound, [](const Bandit& self) {
    const auto& [method, range, seed, unit, mirror, step] = self.options();
    return nb::make_tuple(self.probabilities().size(), method,
                          range ? Bounds({range->lower, range->upper}) : Bounds(), seed, unit,
                          mirror, from_step(step));
  });
}

}  // namespace

void bind_streams(const nb::module_& module) {
  bind_experts(module);
  bind_tracker(module);
  bind_pull(module);
  bind_bandit(module);
}

}  // namespace poise::python
