// The C++ column of overview.py: reads the arrays that a case has left in the working folder, and
// prints the least processor seconds that its job takes.
#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>

#include "poise/poise.hpp"

namespace {

using namespace poise;
using Job = std::function<void()>;
using Sizes = std::vector<Index>;

Vector load(const char* name) {
  Vector values(std::filesystem::file_size(name) / sizeof(double));
  const auto bytes = std::as_writable_bytes(Out(values));
  std::ifstream(name, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return values;
}

Matrix load(const char* name, Index columns) {
  Vector values = load(name);
  const Shape shape{values.size() / columns, columns};
  return Matrix::dense(shape, std::move(values));
}

void require(const Result& result) {
  if (!result.converged()) throw std::runtime_error(result.summary());
}

Job game(const Sizes& sizes) {
  return [payoffs = load("payoffs", sizes[1])] { require(solve_game(payoffs)); };
}

Job tree(const Sizes& /*sizes*/) {
  return [loaded = read_efg("game.efg")] { require(solve_game(loaded, {.stop = {.atol = 2e-3}})); };
}

Job traffic(const Sizes& sizes) {
  return [city = "city" + std::to_string(sizes[0])] {
    require(assign_traffic(read_tntp_network(city + "_net.tntp"),
                           read_tntp_trips(city + "_trips.tntp"), {.stop = {.tol = 1e-4}}));
  };
}

TabularMDP lake(Index states) {
  const Matrix rows = load("outcomes", 6);
  std::vector<MdpOutcome> outcomes;
  for (Index k = 0; k < rows.rows(); ++k) {
    const auto whole = [&](Index column) { return static_cast<Index>(rows(k, column)); };
    outcomes.push_back({whole(0), whole(1), whole(3), rows(k, 2), rows(k, 4), whole(5) == 1});
  }
  Vector start(states);
  start[0] = 1;
  return {states, 4, outcomes, start, 200};
}

Matrix features_of(Index states) { return load("features", load("features").size() / states); }

Job imitation(const Sizes& sizes) {
  return [mdp = lake(sizes[0]), expert = load("expert"), features = features_of(sizes[0])] {
    require(imitate(mdp, expert, features, {.ridge = 1e-3}));
  };
}

Job q_values(const Sizes& sizes) {
  return [mdp = lake(sizes[0]), features = features_of(sizes[0])] {
    require(fitted_q(mdp, features));
  };
}

Job lcp(const Sizes& /*sizes*/) {
  const Vector rows = load("rows");
  const Vector columns = load("columns");
  const Vector values = load("values");
  const Vector offset = load("offset");
  std::vector<Entry> entries(rows.size());
  for (Index k = 0; k < rows.size(); ++k) {
    entries[k] = {static_cast<Index>(rows[k]), static_cast<Index>(columns[k]), values[k]};
  }
  return [matrix = Matrix::sparse({offset.size(), offset.size()}, entries), offset] {
    require(solve_lcp(matrix, offset));
  };
}

Job layer(const Sizes& /*sizes*/) {
  const Vector bias = load("bias");
  const Map map = [bias, weights = load("weights", bias.size())](In x, Out image) {
    weights.multiply(x, image);
    for (Index i = 0; i < x.size(); ++i) image[i] = std::tanh(image[i] + bias[i]);
  };
  return [=] { require(fixed_point(map, Vector(bias.size()))); };
}

Job combine(const Sizes& /*sizes*/) {
  return [forecasts = load("forecasts"), target = load("target")] {
    const Index experts = forecasts.size() / target.size();
    Vector predictions(target.size());
    Vector weights(forecasts.size());
    Combiner(experts, ForecastLoss(), {.method = "ml-poly"})
        .run({forecasts, target, experts}, predictions, weights);
  };
}

Job rounds(const Sizes& sizes) {
  return [n = sizes[0], coupling = load("coupling", sizes[0]), drift = load("drift", sizes[0])] {
    const auto ball = std::make_shared<Ball>(n);
    const QuadraticTerms terms{scaled_identity(n), coupling, {}, drift_by_rows(drift)};
    MirrorDescent learner(ball, {.step = 0.4});
    play(std::make_shared<Quadratic>(ball, terms), learner, {.rounds = drift.rows()});
  };
}

Job ask_tell(const Sizes& sizes) {
  return [n = sizes[0], losses = load("losses", sizes[0])] {
    MirrorDescent learner(std::make_shared<Simplex>(n),
                          {.mirror = std::make_shared<Entropy>(), .step = 0.1});
    for (Index t = 0; t < losses.rows(); ++t) learner.tell(losses.line(t));
  };
}

Job bandit(const Sizes& sizes) {
  return [losses = load("losses", sizes[0])] {
    Bandit learner(losses.columns(), {.method = "exp3"});
    for (Index t = 0; t < losses.rows(); ++t) {
      const Pull pull = learner.ask();
      learner.tell(pull, losses(t, pull.arm));
    }
  };
}

Job batch(const Sizes& sizes) {
  const Matrix theta = load("theta", sizes[0]);
  return [theta, n = sizes[0], weights = Vector(theta.values().size())]() mutable {
    normalize_rows(Entropy(), theta.values(), n, weights);
  };
}

double seconds_for(const Job& job, Index calls) {
  const std::clock_t start = std::clock();
  for (Index k = 0; k < calls; ++k) job();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(calls);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, Job (*)(const Sizes&)> jobs{
      {"game", game},           {"tree", tree},         {"traffic", traffic},
      {"imitation", imitation}, {"fitted_q", q_values}, {"lcp", lcp},
      {"fixed_point", layer},   {"combine", combine},   {"play", rounds},
      {"ask_tell", ask_tell},   {"bandit", bandit},     {"batch", batch}};
  Sizes sizes;
  for (int k = 2; k < argc; ++k) sizes.push_back(std::stoul(argv[k]));
  const Job job = jobs.at(argc > 1 ? argv[1] : "")(sizes);

  double best = seconds_for(job, 1);
  const auto calls = static_cast<Index>(0.02 / std::max(best, 1e-6)) + 1;
  for (int round = 0; round < 5; ++round) best = std::min(best, seconds_for(job, calls));
  std::cout << best << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
