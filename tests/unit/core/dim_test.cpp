#include "core/symbolic/dim.h"

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <optional>
#include <random>

namespace graphlens {
namespace {

const Dim a = Dim::symbol("a");
const Dim b = Dim::symbol("b");

TEST_CASE("expressions read as Python would, in one normal form") {
  CHECK(format_as((a * 2) + 1) == "2*a + 1");
  CHECK(format_as(512 - a) == "512 - a");
  CHECK(format_as((a + b) * (a - b)) == "a*a - b*b");
  CHECK(format_as(floor_div(a + 1, 2) * 3) == "3*((a + 1)//2)");
  CHECK(format_as(floor_div(a, 2) * -1) == "-(a//2)");
  CHECK(format_as(floor_div(floor_div(a, 2), 4)) == "a//8");
  CHECK(format_as(floor_div(a * b * 6, a * 4)) == "(3*b)//2");
  CHECK(format_as(Dim::symbol("past + 1") * 2) == "2*(past + 1)");
  CHECK(exact_div((a + b) * a * 64, a + b) == a * 64);
  CHECK(max(a, min(a, 512)) == a);
  CHECK(min(floor_mod(-2, a * 4), a * 4) == floor_mod(-2, a * 4));
}

TEST_CASE("what cannot be known is unknown") {
  CHECK_FALSE((a + Dim()).is_known());
  CHECK_FALSE((Dim(INT64_MAX) + 1).is_known());
  CHECK_FALSE((a * INT64_MAX * 2).is_known());
  CHECK_FALSE(floor_div(a, 0).is_known());
  CHECK_FALSE(exact_div(a, 2).is_known());
  CHECK_FALSE(provably_less(0, a));
  Dim huge = a + b;
  for (int i = 0; i < 20; ++i) huge = huge * (huge + 1);
  CHECK_FALSE(huge.is_known());
}

/// An expression, and what plain arithmetic makes of it at each of several sizes; nothing after a division by
/// 0.
struct Sample {
  static constexpr std::array<std::array<std::int64_t, 2>, 8> sizes{
      {{0, 0}, {0, 3}, {1, 1}, {2, 0}, {3, 7}, {8, 5}, {13, 2}, {64, 31}}};
  Dim dim;
  std::array<std::optional<std::int64_t>, sizes.size()> values;
};

std::optional<std::int64_t> plain(unsigned op, std::int64_t x, std::int64_t y) {
  switch (op) {
    case 0: return x + y;
    case 1: return x - y;
    case 2: return x * y;
    case 3: return std::min(x, y);
    case 4: return std::max(x, y);
    case 5: return x == y ? 1 : 0;
    case 6: return x < y ? 1 : 0;
    default: break;
  }
  if (y == 0) return std::nullopt;
  const std::int64_t remainder = ((x % y) + y) % y;
  switch (op) {
    case 7: return remainder;
    case 8: return x / y;
    default: return (x - remainder) / y;
  }
}

Sample random_sample(std::mt19937& random, int depth) {
  Sample sample;
  if (depth == 0 || random() % 5 == 0) {
    const std::size_t leaf = random() % 4;
    const auto number = static_cast<std::int64_t>(random() % 9) - 2;
    sample.dim = std::array{a, b, Dim(number), Dim(number)}[leaf];
    for (std::size_t i = 0; i < sample.values.size(); ++i)
      sample.values[i] = leaf < 2 ? Sample::sizes[i][leaf] : number;
    return sample;
  }
  using Combine = Dim (*)(const Dim&, const Dim&);
  constexpr std::array<Combine, 10> combine{operator+, operator-, operator*, min,           max,
                                            equal,     less,      floor_mod, truncated_div, floor_div};
  const unsigned op = random() % combine.size();
  const Sample left = random_sample(random, depth - 1);
  const Sample right = random_sample(random, depth - 1);
  sample.dim = combine[op](left.dim, right.dim);
  for (std::size_t i = 0; i < sample.values.size(); ++i) {
    if (left.values[i] && right.values[i]) sample.values[i] = plain(op, *left.values[i], *right.values[i]);
  }
  return sample;
}

TEST_CASE("simplifying keeps an expression's value, and what is proved holds") {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::size_t compared = 0;
  std::size_t proofs = 0;
  for (int round = 0; round < 8000; ++round) {
    const Sample x = random_sample(random, 3);
    const Sample y = random_sample(random, 2);
    const bool is_proved = provably_at_most(x.dim, y.dim);
    proofs += is_proved ? 1 : 0;
    for (std::size_t i = 0; i < Sample::sizes.size(); ++i) {
      const Dim value =
          x.dim.substitute([&](std::string_view name) { return Sample::sizes[i][name == "a" ? 0 : 1]; });
      if (!x.values[i] || !y.values[i] || !value.is_known()) continue;
      ++compared;
      if (!value.is(*x.values[i]) || (is_proved && *x.values[i] > *y.values[i])) {
        FAIL(format_as(x.dim) << " against " << format_as(y.dim) << " at sizes " << i);
      }
    }
  }
  CHECK(compared > 25'000);
  CHECK(proofs > 500);
}

}  // namespace
}  // namespace graphlens
