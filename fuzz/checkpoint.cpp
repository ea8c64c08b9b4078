// Checkpoints with a right checksum and wrong contents. The input picks a solver and when to stop
// it, and then edits the fields of what that saved. Going on from there must be safe.
#include <unistd.h>

#include <array>
#include <cmath>
#include <filesystem>

#include "fuzz.hpp"
#include "poise/analysis/built_in.hpp"
#include "poise/analysis/run.hpp"
#include "poise/control/fitted_q.hpp"
#include "poise/control/imitate.hpp"
#include "poise/control/retrain.hpp"
#include "poise/core/state_file.hpp"
#include "poise/games/built_in_trees.hpp"
#include "poise/games/solve_tree.hpp"
#include "poise/learners/make_learner.hpp"
#include "poise/traffic/assign_traffic.hpp"
#include "poise/vi/solve_vi.hpp"

namespace poise::fuzz {
namespace {

Matrix payoffs(Index rows, Index columns) {
  Vector values(rows * columns);
  for (Index k = 0; k < values.size(); ++k) values[k] = std::sin(static_cast<double>(k * k));
  return Matrix::dense({rows, columns}, std::move(values));
}

void spiral(In x, Out f) {
  f[0] = std::tanh(x[1] - 1) + 0.1 * x[0];
  f[1] = 2 - x[0];
}

void poker(const char* method, const StopRule& stop) {
  solve_game(built_in_tree("kuhn-poker").value(), {.method = method, .stop = stop});
}

void drive(const char* method, const StopRule& stop) {
  const std::vector<Trips> trips{{0, 8, 30}, {1, 8, 9}, {0, 5, 12}, {7, 0, 5}};
  RoadNetwork ring;
  for (NodeId k = 0; k < 9; ++k) {
    for (const NodeId stride : {1, 3}) {
      ring.links.push_back({k, (k + stride) % 9, static_cast<double>(1 + k % 4), 10});
    }
  }
  assign_traffic(ring, trips, {.method = method, .stop = stop});
}

// A walk along a line, of which the expert likes the middle.
class Walk final : public Simulator {
 public:
  [[nodiscard]] ActionSpace actions() const override { return ActionSpace::discrete(2); }
  [[nodiscard]] Index feature_count() const override { return 2; }
  void reset(std::uint64_t seed) override { place_ = static_cast<double>(seed % 5); }
  EpisodeStep step(In action) override {
    place_ += 2 * action[0] - 1;
    return {.reward = -std::abs(place_ - 2), .terminated = place_ < 0};
  }
  void features(Out out) override {
    out[0] = 1;
    out[1] = place_;
  }
  void expert(Out action) override { action[0] = place_ < 2 ? 1 : 0; }

 private:
  double place_ = 0;
};

void walk(std::optional<PolicyKind> imitating, const StopRule& stop) {
  Walk world;
  const RolloutOptions rollouts{.episodes = 2, .horizon = 4};
  if (imitating) {
    imitate(rollouts_of(world), rollouts, {.policy = imitating, .rounds = 2, .stop = stop});
  } else {
    fitted_q(rollouts_of(world), rollouts, 1, {.discount = 0.5, .stop = stop});
  }
}

// Two states, of which the second action leads to the second, which pays.
void tabulate(const char* imitating, const StopRule& stop) {
  const std::vector<MdpOutcome> ways{{0, 0, 0}, {0, 1, 1}, {1, 0, 0}, {1, 1, 1, 1, 1}};
  const TabularMDP mdp(2, 2, ways, {1, 0}, 5);
  const Matrix features = payoffs(2, 2);
  if (imitating != nullptr) {
    imitate(mdp, Vector{0, 1, 1, 0}, features, {.method = imitating, .stop = stop});
  } else {
    fitted_q(mdp, features, {.discount = 0.5, .stop = stop});
  }
}

void learn(const char* method, const StopRule& stop) {
  solve_game(payoffs(3, 4), {.method = method, .stop = stop});
}

void track(const char* name, bool noisy, const StopRule& stop) {
  const auto problem = built_in_problem(noisy ? "contraction" : "drift").value().problem;
  const auto learner = make_learner(name, problem->set());
  PlayOptions options{.rounds = stop.max_calls + 1,
                      .noise = {.size = noisy ? 0.1 : 0},
                      .trace = Detail::full,
                      .curves = true,
                      .checkpoint = stop.checkpoint};
  Run run = play(problem, *learner, options);
  std::ignore = run.curves();
  std::ignore = run.static_regret(Weighting::weighted);
}

using Solver = void (*)(const StopRule&);
constexpr auto solvers = std::to_array<Solver>({
    [](const StopRule& stop) { solve_game(payoffs(5, 6), {.stop = stop}); },
    [](const StopRule& stop) { solve_game(payoffs(40, 70), {.stop = stop}); },
    [](const StopRule& stop) { solve_game(payoffs(9, 8).to_sparse(), {.stop = stop}); },
    [](const StopRule& stop) { solve_lcp(payoffs(6, 6), Vector(6, -1), {.stop = stop}); },
    [](const StopRule& stop) { solve_vi(spiral, Vector(2), {}, {}, {.stop = stop, .memory = 2}); },
    [](const StopRule& stop) {
      solve_vi(spiral, Vector(2), {}, {}, {.stop = stop, .noise = {{.size = 0.1}}});
    },
    [](const StopRule& stop) { poker("auto", stop); },
    [](const StopRule& stop) { poker("cfr+", stop); },
    [](const StopRule& stop) { drive("auto", stop); },
    [](const StopRule& stop) { drive("conditional-gradient", stop); },
    [](const StopRule& stop) { learn("optimistic", stop); },
    [](const StopRule& stop) { learn("mirror-prox", stop); },
    [](const StopRule& stop) { retrain(spiral, Vector(2), {.stop = stop}); },
    [](const StopRule& stop) { walk(PolicyKind::linear, stop); },
    [](const StopRule& stop) { walk(PolicyKind::softmax, stop); },
    [](const StopRule& stop) { walk(std::nullopt, stop); },
    [](const StopRule& stop) { tabulate("auto", stop); },
    [](const StopRule& stop) { tabulate("dagger", stop); },
    [](const StopRule& stop) { tabulate(nullptr, stop); },
    [](const StopRule& stop) { track("mirror-prox", true, stop); },
    [](const StopRule& stop) { track("follow-the-leader", false, stop); },
});

Index take(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

void edit(Vector& values, std::string_view& input) {
  const Index kind = take(input) % 6;
  const Index place = take(input);
  const Index number = take(input);
  if (kind == 0 || values.empty()) {
    values.resize(place, static_cast<double>(number));
    return;
  }
  static constexpr std::array<double, 8> extremes{NAN, infinity, -infinity, -1,
                                                  0,   1e308,    5e-324,    0x1p53};
  double& value = values[place % values.size()];
  if (kind == 1) value = static_cast<double>(number);
  if (kind == 2) value = extremes.at(number % extremes.size());
  if (kind == 3) value *= std::pow(-2, static_cast<double>(number) - 128);
  if (kind == 4) std::swap(value, values[number % values.size()]);
  if (kind == 5) std::fill(values.begin(), values.end(), extremes.at(number % extremes.size()));
}

}  // namespace

void run(std::string_view input) {
  static const std::string path =
      std::filesystem::temp_directory_path() / ("poise-fuzz-" + std::to_string(getpid()));
  static std::map<std::pair<Index, Index>, State> saved;
  const Index solver = take(input) % solvers.size();
  const Index calls = take(input) % 128;
  State& whole = saved[{solver, calls}];
  if (whole.fields.empty()) {
    std::filesystem::remove(path);
    solvers.at(solver)({.tol = 0, .max_calls = calls, .checkpoint = path});
    whole = load_state(path).value_or(State());
  }

  State state = whole;
  while (!input.empty()) {
    const Index high = take(input);
    const Index field = (256 * high + take(input)) % state.fields.size();
    edit(std::next(state.fields.begin(), static_cast<std::ptrdiff_t>(field))->second, input);
  }
  save_state(state, path);
  solvers.at(solver)({.tol = 0, .max_seconds = 1, .max_calls = calls + 24, .checkpoint = path});
}

}  // namespace poise::fuzz
