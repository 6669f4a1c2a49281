#include "core/support/spelling.h"

#include <catch2/catch_test_macros.hpp>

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

}  // namespace
}  // namespace graphlens
