// Times each potential beside one read and one write of the vector, and entropy beside Eigen's
// softmax. Prints a Markdown table.
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <functional>
#include <random>

#include "poise/geometry/potential.hpp"

namespace {

using poise::In;
using poise::Index;
using poise::Out;
using poise::Vector;

// Short vectors come from a pool, so that the processor cannot learn their branches by heart.
using Pool = std::vector<Vector>;
using Job = std::function<void(Index member, Out x)>;

Pool normal_pool(Index n, double size, unsigned seed) {
  std::mt19937_64 engine(seed);
  std::normal_distribution<double> normal(0, size);
  Pool pool(std::clamp<Index>(16'000 / n, 1, 256), Vector(n));
  for (Vector& theta : pool) std::ranges::generate(theta, [&] { return normal(engine); });
  return pool;
}

// The least CPU time for an entry, over rounds in which the jobs take turns.
Vector best_nanoseconds(const std::vector<Job>& jobs, const Pool& pool) {
  Vector x(pool.front().size());
  const Index passes = 3'000'000 / (x.size() * pool.size());
  Vector best(jobs.size(), poise::infinity);
  for (int round = 0; round < 15; ++round) {
    for (Index k = 0; k < jobs.size(); ++k) {
      const std::clock_t start = std::clock();
      for (Index pass = 0; pass < passes; ++pass) {
        for (Index member = 0; member < pool.size(); ++member) jobs[k](member, x);
      }
      const double taken = 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      best[k] = std::min(best[k], taken / static_cast<double>(passes * pool.size() * x.size()));
    }
  }
  return best;
}

auto eigen(In values) { return Eigen::ArrayXd::Map(values.data(), std::ssize(values)); }
auto eigen(Out values) { return Eigen::ArrayXd::Map(values.data(), std::ssize(values)); }

void report(const char* name, const poise::Potential& potential, Index n, double size) {
  const Pool pool = normal_pool(n, size, 1);
  // A warm start knows the lambda of the vector before a step of 0.01 N(0, 1).
  Vector lambdas;
  Vector scratch(n);
  for (Vector before : normal_pool(n, 0.01, 2)) {
    eigen(Out(before)) += eigen(pool[lambdas.size()]);
    lambdas.push_back(potential.lambda(potential.normalize(before, scratch)));
  }
  const Vector times =
      best_nanoseconds({[&](Index k, Out x) { potential.normalize(pool[k], x); },
                        [&](Index k, Out x) { potential.normalize(pool[k], x, lambdas[k]); },
                        [&](Index k, Out x) { eigen(x) = 2 * eigen(pool[k]); },
                        [&](Index k, Out x) {
                          eigen(x) = (eigen(pool[k]) - eigen(pool[k]).maxCoeff()).exp();
                          eigen(x) *= 1 / eigen(x).sum();
                        }},
                       pool);
  std::printf("| %s | %zu | %.2f | %.2f | %.1f |", name, n, times[0], times[1],
              times[0] / times[2]);
  if (dynamic_cast<const poise::Entropy*>(&potential) != nullptr) {
    std::printf(" %.2f", times[3] / times[0]);
  }
  std::puts(" |");
}

}  // namespace

int main() {
  std::puts(
      "| Potential | n | Cold, ns per entry | Warm | Cold, in reads and writes | Times faster than "
      "Eigen |");
  std::puts("|---|---|---|---|---|---|");
  for (const Index n : {10, 1000, 1'000'000}) {
    const auto count = static_cast<double>(n);
    report("entropy", poise::Entropy(), n, 1);
    report("Tsallis 0.5", poise::Tsallis(0.5), n, std::sqrt(count) / 0.5);
    report("Tsallis 0.7", poise::Tsallis(0.7), n, std::pow(count, 0.3) / 0.3);
    report("log-barrier", poise::LogBarrier(), n, count);
    report("Euclidean, sparse", poise::Euclidean(), n, 1);
    report("Euclidean, dense", poise::Euclidean(), n, 1 / count);
  }
}
