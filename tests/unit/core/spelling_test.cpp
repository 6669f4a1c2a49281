#include "core/support/spelling.h"

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <random>

namespace graphlens {
namespace {

std::string meant(std::string_view typed, std::initializer_list<std::string_view> candidates) {
  Speller speller(typed);
  for (const std::string_view candidate : candidates) speller.consider(candidate);
  return speller.nearest().empty() ? "" : std::string(speller.nearest().front());
}

TEST_CASE("a mistyped name finds the nearest one") {
  CHECK(meant("bais", {"weight", "bias"}) == "bias");
  CHECK(meant("RELU", {"Relu", "Selu"}) == "Relu");
  CHECK(meant("layer_12", {"layer_345", "layer_1"}) == "layer_1");
}

TEST_CASE("a name under a scope or with a port is found") {
  CHECK(meant("x", {"y", "encoder/x"}) == "encoder/x");
  CHECK(meant("logits:0", {"logits"}) == "logits");
}

TEST_CASE("nothing is suggested where nothing is close") {
  CHECK(meant("x", {"y", "z"}).empty());
  CHECK(meant("missing", {"weight", "bias"}).empty());
}

TEST_CASE("a typo anywhere is found among many names alike, by few comparisons") {
  std::vector<std::string> names;
  for (int layer = 0; layer < 30; ++layer) {
    for (int expert = 0; expert < 64; ++expert) {
      for (const std::string_view part : {"down", "gate", "up"})
        names.push_back(fmt::format("model.layers.{}.mlp.experts.{}.{}_proj.weight", layer, expert, part));
    }
  }
  Dictionary dictionary;
  for (std::uint32_t id = 0; id < names.size(); ++id) dictionary.add(names[id], id);

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  constexpr std::size_t lookups = 1000;
  std::size_t comparisons = 0;
  for (std::size_t lookup = 0; lookup < lookups; ++lookup) {
    const std::string& name = names[random() % names.size()];
    std::string typed = name;
    const std::size_t at = typed.find_first_of("abcdefghijklmnopqrstuvwxyz", random() % typed.size());
    switch (lookup % 4) {
      case 0: typed[at] = '#'; break;
      case 1: typed.erase(at, 1); break;
      case 2: typed.insert(at, "qq"); break;
      default: typed.front() = typed.back() = '#';
    }
    Speller speller(typed);
    for (const Dictionary::Word& word : dictionary.candidates(typed)) {
      speller.consider(word.text);
      ++comparisons;
    }
    INFO(typed);
    REQUIRE(speller.nearest() == std::vector<std::string_view>{name});
  }
  CHECK(comparisons < lookups * 150);
}

}  // namespace
}  // namespace graphlens
