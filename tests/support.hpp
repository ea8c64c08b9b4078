// Seeded inputs and assertions for every test.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "core/random.hpp"
#include "core/vectors.hpp"
#include "poise/core/errors.hpp"
#include "poise/core/matrix.hpp"

namespace poise::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed * 0x2545f4914f6cdd1dU) {}

  /// Uniform on [-size, size).
  double number(double size = 1) { return size * (2 * uniform(seed_, drawn_++) - 1); }
  Index below(Index limit) {
    return static_cast<Index>(uniform(seed_, drawn_++) * static_cast<double>(limit));
  }
  Vector vector(Index n, double size = 1) {
    Vector values(n);
    for (double& value : values) value = number(size);
    return values;
  }
  Matrix matrix(Index rows, Index columns, double density = 1) {
    Vector values = vector(rows * columns);
    for (double& value : values) value = std::abs(number()) <= density ? value : 0;
    return Matrix::dense({rows, columns}, std::move(values));
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

inline Vector to_vector(In values) { return {values.begin(), values.end()}; }

inline testing::AssertionResult near(In actual, const Vector& expected, double tolerance) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " entries, not " << expected.size();
  }
  for (Index i = 0; i < actual.size(); ++i) {
    if (!(std::abs(actual[i] - expected[i]) <= tolerance)) {
      return testing::AssertionFailure()
             << "entry " << i << " is " << actual[i] << ", off by " << actual[i] - expected[i];
    }
  }
  return testing::AssertionSuccess();
}

/// Whether `action` throws `InvalidArgument` with `words` in its message.
template <class Action>
testing::AssertionResult refuses(const Action& action, const std::string& words) {
  try {
    action();
  } catch (const InvalidArgument& error) {
    if (std::string(error.what()).find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// How many times the program has called `operator new`.
Index allocations();

}  // namespace poise::test
