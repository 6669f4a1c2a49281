#include "core/text/text_view.h"

#include <catch2/catch_test_macros.hpp>
#include <string>

#include "core/text/excerpt.h"
#include "core/text/literals.h"
#include "core/text/model_text.h"
#include "tests/unit/support/models.h"

namespace graphlens {
namespace {

using test::analyze_text;

// Subgraphs come first, last and side by side, and one lies within another.
constexpr std::string_view nested = R"(<ir_version: 10, opset_import: ["": 21, "local": 1]>
g (float[2] x, bool c) => (float[2] y) <float[2] w = {1, 2}> {
  a = If(c) <
    then_branch = t () => (float[2] p) {
      p = If(c) <then_branch = tt () => (float[2] q) { q = Neg(x) },
                 else_branch = te () => (float[2] r) { r = Abs(x) }>
    },
    else_branch = e () => (float[2] s) { s = Add(x, w) }>
  [call] b = local.F(a)
  y = If(c) <then_branch = u () => (float[2] k) { k = Elu<alpha = 2.0>(b) },
             else_branch = v () => (float[2] l) { l = Relu(b) }>
}
<domain: "local", opset_import: ["": 21]>
F (m) => (n) { n = Neg(m) }
)";

std::string text_in(const TextView& view, TextRange range) {
  return view.page(range.begin.line, 1).substr(range.begin.column - 1, range.end.column - range.begin.column);
}

std::string underlined(const Excerpt& shown) {
  return shown.text.substr(shown.begin, shown.end - shown.begin);
}

std::string model_with(const std::string& node) {
  return R"(<ir_version: 10, opset_import: ["": 21]> g (float[2] x) => (float[?] y) { )" + node + " }";
}

TEST_CASE("each line of the text view has one number") {
  const auto analysis = analyze_text(nested);
  const TextView view(*analysis);
  REQUIRE(view.line_count() == 31);
  for (std::uint32_t number = 1; number <= view.line_count(); ++number) {
    CHECK(view.number_of(view.line_at(number)) == number);
  }
  const Line first_if = line_of(analysis->index(), NodeId(0));
  CHECK(view.page(view.last_under(first_if) + 1, 1) == "  b: float32[2] = local::F(a)  # call\n");
  CHECK(view.last_under({LineKind::graph, main_graph}) == 27);
}

TEST_CASE("entities and places in the text view map to each other") {
  const auto analysis = analyze_text(nested);
  const Index& index = analysis->index();
  const TextView view(*analysis);
  const auto round_trip = [&](const Anchor& anchor, std::string_view expected) {
    const TextRange range = view.range_of(anchor);
    CHECK(text_in(view, range) == expected);
    const Anchor found = listing_of(*analysis)->mention_at(range.begin).value().at;
    CHECK((found.part == anchor.part && found.graph == anchor.graph && found.node == anchor.node));
    CHECK(view.range_of(found) == range);
  };
  for (const ValueId value : index.values()) round_trip(at_value(index, value), index[value].name.text());
  for (const NodeId node : index.nodes()) {
    for (std::size_t slot = 0; slot < index[node].inputs.size(); ++slot) {
      round_trip(at_node(index, node, Part::input, slot), index[node].inputs[slot].text());
    }
  }
  const NodeId elu = index[index.find_value("k")].producer;
  round_trip(at_node(index, elu, Part::op), "Elu");
  round_trip(at_node(index, elu, Part::attribute), "alpha=2.0");
}

TEST_CASE("an excerpt of a long line keeps the fault") {
  std::string inputs;
  for (int i = 0; i < 500; ++i) inputs += "some_rather_long_name_" + std::to_string(i) + ", ";
  const auto analysis = analyze_text(model_with("y = Concat<axis = 0>(" + inputs + "x)"));
  for (const std::size_t slot : {0U, 250U, 499U}) {
    const Excerpt shown = excerpt(*analysis, at_node(analysis->index(), NodeId(0), Part::input, slot));
    CHECK(underlined(shown) == "some_rather_long_name_" + std::to_string(slot));
    CHECK(shown.text.size() < 250);
  }
}

TEST_CASE("an excerpt is cut between characters") {
  std::string name;
  for (int i = 0; i < 300; ++i) name += "語";
  const auto analysis = analyze_text(model_with("y = Add(x, \"" + name + "\")"));
  const Excerpt shown = excerpt(*analysis, at_node(analysis->index(), NodeId(0), Part::input, 1));
  CHECK(underlined(shown).starts_with("語"));
  CHECK(shown.text.ends_with("語..."));
}

TEST_CASE("an entity of a text model has its place in the user's file") {
  const auto analysis = analyze_text(nested);
  const Index& index = analysis->index();
  CHECK(source_range(index, at_node(index, index.find_node("call"), Part::input)) ==
        TextRange{{9, 22}, {9, 23}});
  CHECK_FALSE(source_range(index, Anchor{}));
}

TEST_CASE("a name is quoted only where it must be") {
  CHECK(spell_name("/layer.0/onnx::MatMul_1") == "/layer.0/onnx::MatMul_1");
  CHECK(spell_name("") == "_");
  CHECK(spell_name("_") == R"("_")");
  CHECK(spell_name("a, b") == R"("a, b")");
  CHECK(spell_name("a\xff") == R"("a\xff")");
  CHECK(spell_name("a\u2028") == R"("a\u2028")");
}

}  // namespace
}  // namespace graphlens
