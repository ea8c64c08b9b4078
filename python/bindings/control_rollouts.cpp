// Policies, and episodes in a Python environment.
#include <algorithm>
#include <cmath>

#include <cstring>

#include "control.hpp"

namespace poise::python {
namespace {

template <class Number>
void copy_strided(const Py_buffer& buffer, Out out) {
  const auto* from = static_cast<const char*>(buffer.buf);
  for (double& value : out) {
    Number number = 0;
    std::memcpy(&number, from, sizeof number);
    value = number;
    from += buffer.strides[0];
  }
}

// Reads the forms that most features come in, at a fraction of the cost of a call to NumPy.
bool read_quickly(nb::handle source, Out out) {
  PyObject* const object = source.ptr();
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
    if (static_cast<Index>(PySequence_Fast_GET_SIZE(object)) != out.size()) return false;
    for (Index i = 0; i < out.size(); ++i) {
      PyObject* const item = PySequence_Fast_ITEMS(object)[i];
      if (!PyFloat_Check(item) && !PyLong_Check(item) &&
          std::string_view(Py_TYPE(item)->tp_name) != "numpy.float32") {
        return false;
      }
      out[i] = PyFloat_AsDouble(item);
      if (PyErr_Occurred() != nullptr) throw nb::python_error();
    }
    return true;
  }
  if (std::string_view(Py_TYPE(object)->tp_name) != "numpy.ndarray") return false;
  Py_buffer buffer;
  if (PyObject_GetBuffer(object, &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return false;
  }
  const std::string_view format = buffer.format;
  const bool fits = buffer.ndim == 1 && static_cast<Index>(buffer.shape[0]) == out.size() &&
                    (format == "d" || format == "f");
  if (fits) (format == "d" ? copy_strided<double> : copy_strided<float>)(buffer, out);
  PyBuffer_Release(&buffer);
  return fits;
}

void read_features(nb::handle source, Out out) {
  if (read_quickly(source, out)) return;
  const Numbers numbers(source, "the vector of features");
  if (numbers.view().size() != out.size()) {
    throw InvalidArgument("features gave " + std::to_string(numbers.view().size()) +
                          " numbers for one observation and " + std::to_string(out.size()) +
                          " for another; it must always give as many");
  }
  std::copy(numbers.view().begin(), numbers.view().end(), out.begin());
}

// Writes into a new array of float32 or float64.
nb::object filled(nb::object array, In values) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error();
  if (static_cast<Index>(buffer.len) == values.size_bytes()) {
    std::copy(values.begin(), values.end(), static_cast<double*>(buffer.buf));
  } else if (2 * static_cast<Index>(buffer.len) == values.size_bytes()) {
    std::copy(values.begin(), values.end(), static_cast<float*>(buffer.buf));
  }
  PyBuffer_Release(&buffer);
  return array;
}

bool is_true(nb::handle flag) {
  const int truth = PyObject_IsTrue(flag.ptr());
  if (truth < 0) throw nb::python_error();
  return truth != 0;
}

// The caller's functions of an observation. `encode` and `decode` turn the environment's actions
// into the library's and back, and are skipped for actions that are plain integers from 0.
class Observed final : public Situation {
 public:
  Observed(nb::handle world, const ActionSpace& actions)
      : features_(world.attr("features")),
        expert_(world.attr("expert")),
        encode_(world.attr("actions").attr("encode")),
        decode_(world.attr("actions").attr("decode")),
        blank_(world.attr("actions").attr("blank")),
        plain_(is_true(world.attr("actions").attr("plain"))),
        discrete_(actions.is_discrete()) {}

  void features(Out out) override { read_features(features_(observation), out); }

  void expert(Out action) override {
    const nb::object given = expert_(observation);
    if (plain_ && (PyLong_Check(given.ptr()) ||
                   std::string_view(Py_TYPE(given.ptr())->tp_name) == "numpy.int64")) {
      action[0] = PyFloat_AsDouble(given.ptr());
      if (PyErr_Occurred() != nullptr) throw nb::python_error();
    } else if (discrete_) {
      action[0] = to_number(encode_(given), "the expert's action");
    } else if (!read_quickly(given, action)) {
      read_features(encode_(given), action);
    }
  }

  [[nodiscard]] nb::object decode(In action) const {
    if (!discrete_) return blank_.is_none() ? decode_(to_array(action)) : filled(blank_(), action);
    const nb::int_ number(static_cast<Index>(action[0]));
    return plain_ ? nb::object(number) : decode_(number);
  }

  /// Takes in what an environment's `step` returned.
  EpisodeStep take(const nb::object& step) {
    if (!PyTuple_Check(step.ptr()) || PyTuple_GET_SIZE(step.ptr()) != 5) {
      throw InvalidArgument(
          "the environment's step must return (observation, reward, terminated, truncated, info)");
    }
    const auto item = [&](int k) { return nb::handle(PyTuple_GET_ITEM(step.ptr(), k)); };
    observation = nb::borrow(item(0));
    const double reward =
        PyLong_Check(item(1).ptr()) ? nb::cast<double>(item(1)) : to_number(item(1), "the reward");
    return {reward, is_true(item(2)), is_true(item(3))};
  }

  nb::object observation;

 private:
  nb::object features_;
  nb::object expert_;
  nb::object encode_;
  nb::object decode_;
  nb::object blank_;
  bool plain_;
  bool discrete_;
};

class PythonSimulator final : public Simulator {
 public:
  PythonSimulator(nb::handle world, const Policy& policy)
      : policy_(policy),
        now_(world, policy.actions),
        reset_(world.attr("reset")),
        step_(world.attr("env").attr("step")) {}

  [[nodiscard]] ActionSpace actions() const override { return policy_.actions; }
  [[nodiscard]] Index feature_count() const override { return policy_.features(); }
  void features(Out out) override { now_.features(out); }
  void expert(Out action) override { now_.expert(action); }
  void reset(std::uint64_t seed) override { now_.observation = reset_(seed); }
  EpisodeStep step(In action) override { return now_.take(step_(now_.decode(action))); }

 private:
  const Policy& policy_;
  Observed now_;
  nb::object reset_;
  nb::object step_;
};

// One episode in each lane of a vector environment. A lane that has finished idles.
void play_lanes(nb::handle world, Observed& now, std::span<Episode> episodes, const Poll& poll) {
  nb::list seeds;
  for (const Episode& episode : episodes) seeds.append(episode.seed());
  const nb::list observations(world.attr("reset_lanes")(seeds));
  const nb::object step = world.attr("step_lanes");
  const nb::list actions(seeds.attr("copy")());
  std::vector<Index> playing(episodes.size());
  for (Index lane = 0; lane < episodes.size(); ++lane) {
    playing[lane] = lane;
    now.observation = observations[lane];
    actions[lane] = now.decode(episodes[lane].act(now));
  }
  while (!playing.empty()) {
    if (poll) poll();
    const nb::list steps(step(actions));
    std::erase_if(playing, [&](Index lane) {
      if (!episodes[lane].earn(now.take(steps[lane]), now)) return true;
      actions[lane] = now.decode(episodes[lane].act(now));
      return false;
    });
  }
}

std::vector<EpisodeLog> roll_out_in(nb::handle world, const RolloutPlan& plan, const Poll& poll) {
  const auto lanes = nb::cast<Index>(world.attr("lanes"));
  if (lanes == 0) {
    PythonSimulator simulator(world, plan.policy);
    return roll_out(plan, runner_of(simulator, poll));
  }
  Observed now(world, plan.policy.actions);
  return roll_out(plan, [&](std::span<Episode> episodes) {
    for (Index start = 0; start < episodes.size(); start += lanes) {
      play_lanes(world, now, episodes.subspan(start, std::min(lanes, episodes.size() - start)),
                 poll);
    }
  });
}

std::vector<EpisodeLog> to_logs(nb::handle rows) {
  std::vector<EpisodeLog> logs;
  for (const nb::handle row : rows) {
    logs.push_back({nb::cast<double>(row[0]), nb::cast<Index>(row[1]), nb::cast<Index>(row[2]),
                    nb::cast<Index>(row[3]), Numbers(row[4], "an episode's record").copy()});
  }
  return logs;
}

template <void (Policy::*write)(In, Out) const>
Array outputs_of(const Policy& self, const ArrayLike& given) {
  Vector features(self.features());
  Vector out(self.actions.outputs());
  read_features(given, features);
  (self.*write)(features, out);
  return to_array(out);
}

void bind_policy(nb::module_& module) {
  nb::class_<Policy> policy(module, "Policy");
  policy
      .def(
          "__init__",
          [](Policy* self, Index count, const ArrayLike& lower, const ArrayLike& upper,
             bool softmax, const ArrayLike& weights, bool normalized) {
            new (self) Policy{count > 0 ? ActionSpace::discrete(count)
                                        : ActionSpace::box(Numbers(lower, "low").copy(),
                                                           Numbers(upper, "high").copy()),
                              softmax ? PolicyKind::softmax : PolicyKind::linear,
                              Numbers(weights, "the weights").copy(), normalized};
          },
          "count"_a, "lower"_a, "upper"_a, "softmax"_a, "weights"_a, "normalized"_a)
      .def_prop_ro("softmax", [](const Policy& p) { return p.kind == PolicyKind::softmax; })
      .def_prop_ro(
          "weights",
          [](const Policy& p) {
            return nb::borrow<Array>(to_array(p.weights).attr("reshape")(-1, p.actions.outputs()));
          })
      .def("scores", &outputs_of<&Policy::scores>)
      .def("probabilities", &outputs_of<&Policy::probabilities>)
      .def("act", [](const Policy& self, const ArrayLike& given, double random) {
        Vector features(self.features());
        Vector out(self.actions.outputs());
        read_features(given, features);
        if (!std::all_of(features.begin(), features.end(),
                         [](double v) { return std::isfinite(v); })) {
          throw InvalidArgument("the features of this observation are not finite");
        }
        return to_array(self.act(features, random, out));
      });
  define_by_arguments(policy, [](const Policy& p) {
    return nb::make_tuple(p.actions.count, to_array(p.actions.lower), to_array(p.actions.upper),
                          p.kind == PolicyKind::softmax, to_array(p.weights), p.normalized);
  });
}

}  // namespace

RolloutSource source_of(const Policy& blank, nb::handle world, nb::handle collect) {
  const auto gather = [=](const RolloutPlan& plan, const Poll& poll) {
    if (collect.is_none()) return roll_out_in(world, plan, poll);
    // An `Interrupt` cannot pass through Python, so `collect` is told of it and returns None.
    bool halted = false;
    const auto stopped = [&] {
      try {
        poll();
      } catch (const Interrupt&) {
        halted = true;
      }
      return halted;
    };
    const nb::object rows = collect(RolloutPlan(plan), nb::cpp_function(stopped));
    if (halted) throw Interrupt();  // NOLINT(bugprone-std-exception-baseclass)
    return to_logs(rows);
  };
  return {blank.actions, blank.features(), [=](const RolloutPlan& plan, const Poll& poll) {
            try {
              return gather(plan, poll);
            } catch (const nb::python_error& error) {
              if (!error.matches(PyExc_KeyboardInterrupt)) throw;
              throw Interrupt();  // NOLINT(bugprone-std-exception-baseclass)
            }
          }};
}

void bind_rollouts(nb::module_& module) {
  bind_policy(module);
  nb::class_<RolloutPlan> plan(module, "RolloutPlan");
  plan.def("__init__",
           [](RolloutPlan* self, const Policy& policy, double share, std::uint8_t record,
              std::uint64_t seed, Index episodes, Index horizon) {
             new (self) RolloutPlan{policy, share,         static_cast<EpisodeRecord>(record),
                                    seed,   {0, episodes}, horizon};
           })
      .def_prop_ro("episodes", [](const RolloutPlan& self) { return self.episodes.size; })
      .def(
          "play",
          [](RolloutPlan self, nb::handle world, Index first, Index count) {
            self.episodes = {first, count};
            nb::list rows;
            for (const EpisodeLog& log : roll_out_in(world, self, {})) {
              rows.append(nb::make_tuple(log.reward, log.steps, log.expert_queries, log.examples,
                                         to_array(log.data)));
            }
            return nb::borrow<nb::typed<nb::list, nb::any>>(rows);
          },
          "world"_a, "first"_a, "count"_a);
  define_by_arguments(plan, [](const RolloutPlan& p) {
    return nb::make_tuple(Policy(p.policy), p.expert_share, static_cast<int>(p.record), p.seed,
                          p.episodes.size, p.horizon);
  });
}

}  // namespace poise::python
