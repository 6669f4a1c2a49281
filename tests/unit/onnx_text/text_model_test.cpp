#include "frontends/onnx/text/text_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include <catch2/catch_test_macros.hpp>

#include "core/support/limits.h"

namespace graphlens::onnx {
namespace {

std::string_view at(std::string_view text, TextRange range) {
  const auto offset = [&](TextPosition position) {
    std::size_t line_start = 0;
    for (std::uint32_t line = 1; line < position.line; ++line) line_start = text.find('\n', line_start) + 1;
    return line_start + position.column - 1;
  };
  return text.substr(offset(range.begin), offset(range.end) - offset(range.begin));
}

::onnx::GraphProto graph_of(const TextModel& parsed) {
  ::onnx::ModelProto model;
  REQUIRE(model.ParseFromString(parsed.encoded));
  return model.graph();
}

/// "a=Relu(x) b=(a)"; a broken node has no operator.
std::string outline(const TextModel& parsed) {
  std::vector<std::string> nodes;
  for (const auto& node : graph_of(parsed).node()) {
    nodes.push_back(fmt::format("{}={}({})", fmt::join(node.output(), ","), node.op_type(),
                                fmt::join(node.input(), ",")));
  }
  return fmt::format("{}", fmt::join(nodes, " "));
}

std::string errors_of(const TextModel& parsed) {
  std::vector<std::string> errors;
  errors.reserve(parsed.syntax_errors.size());
  for (const auto& [message, where] : parsed.syntax_errors) {
    errors.push_back(fmt::format("{}:{}: {}", where.begin.line, where.begin.column, message));
  }
  return fmt::format("{}", fmt::join(errors, "\n"));
}

std::string repeat(std::string_view text, std::size_t times) {
  return fmt::format("{}", fmt::join(std::vector(times, text), ""));
}

TEST_CASE("every part of a model in ONNX's syntax has its place", "[onnx-text]") {
  constexpr std::string_view text = R"(g (bool c) => (float "y") <float w = {1}> {
  [n] y = If(c) <then_branch = t () => (a) { a = my.Op<k = 1>(w, , c) },
                 else_branch = e () => (b) { b = Neg(w) }>
}
f (p) => (q) { q = Abs(p) })";
  const auto graphs = parse_text(text).value().source_map.graphs;
  REQUIRE(graphs.size() == 4);
  CHECK(at(text, graphs[0].inputs.at(0)) == "c");
  CHECK(at(text, graphs[0].outputs.at(0)) == "\"y\"");
  CHECK(at(text, graphs[0].initializers.at(0)) == "w");
  CHECK(graphs[0].nodes.at(0).whole == TextRange{{2, 3}, {3, 59}});
  const NodeRanges& inner = graphs[1].nodes.at(0);
  CHECK(at(text, inner.op) == "my.Op");
  CHECK(at(text, inner.attributes.at(0)) == "k = 1");
  CHECK(at(text, inner.inputs.at(2)) == "c");
  CHECK(at(text, inner.outputs.at(0)) == "a");
  CHECK(at(text, graphs[2].nodes.at(0).whole) == "b = Neg(w)");
  CHECK(at(text, graphs[3].inputs.at(0)) == "p");
}

TEST_CASE("a broken node gives one error, and keeps its names and its neighbours", "[onnx-text]") {
  struct Case {
    std::string_view line, salvaged, error;
  };
  for (const auto& [line, salvaged, error] : std::initializer_list<Case>{
           {"b = Add(a, x", "b=(a,x)", "3:14: expected ',' or ')', found 'y'"},
           {"b = Add(a,", "b=(a)", "3:12: the node is not finished"},
           {"b = Add(a x)", "b=(a,x)", "3:13: expected ',' or ')', found 'x'"},
           {"b = ", "b=()", "3:5: the node is not finished"},
           {"b Neg(a)", "b=(a)", "3:5: expected ',' or '=', found 'Neg'"},
           {"b = Pad<", "b=()", "3:10: the node is not finished"},
           {"b = Pad<mode = edge>(a)", "b=(a)",
            "3:18: expected a value (a string needs double quotes), found 'edge'"},
           {"b = Pad<mode = \"edge>(a)", "b=()", "3:18: the string has no closing quote"},
           {"b = Op<t = float[2] {1, 2>(a)", "b=(a)", "3:28: expected ',' or '}', found '>'"},
           {"b = Op<t = float32[1] {1}>(a)", "b=(a)",
            "3:14: expected a type, found 'float32'; did you mean 'float'?"},
           {"[n b, c = Op(a)", "b,c=(a)", "3:6: expected ']', found 'b'"},
           {"b = If(a)<p = t () => (r) {\n  r = Neg(x)\n  } q = 1>", "b=(a)",
            "5:5: expected ',' or '>', found 'q'"},
       }) {
    INFO(line);
    const auto parsed =
        parse_text(fmt::format("g (x) => (y) {{\n  a = Abs(x)\n  {}\n  y = Neg(\"b\")\n}}", line));
    CHECK(outline(parsed.value()) == fmt::format("a=Abs(x) {} y=Neg(b)", salvaged));
    CHECK(errors_of(*parsed) == error);
    CHECK(parsed->source_map.graphs.size() == 1);
  }
}

TEST_CASE("a mistake in a subgraph spoils nothing outside its node", "[onnx-text]") {
  const auto parsed =
      parse_text("g (c) => (y) { y = If(c)<b = t () => (a) { a = Neg(c }> z = Abs(y) }").value();
  CHECK(outline(parsed) == "y=If(c) z=Abs(y)");
  CHECK(parsed.syntax_errors.size() == 1);
}

TEST_CASE("a broken signature gives one error, and keeps its names and the body", "[onnx-text]") {
  for (const std::string_view signature : {
           "g (flaot[2] a, float b) => (y) <float w = {1}> {",
           "g (float[2 a, float b) => (y) <float w = {1}> {",
           "g (float[2] a float b) => (y) <float w = {1}> {",
           "g (float a, float b => (y) <float w = {1}> {",
           "g (float a, float b) -> (y) <float w = {1}> {",
           "g (float a, float b) (y) <float w = {1}> {",
           "g (float a, float b) => (y) <float w = {1} {",
           "g (float a, float b) => (y) <float w = {1}>",
           "(float a, float b) => (y) <float w = {1}> {",
           "<ir_versoin: 8> g (float a, float b) => (y) <float w = {1}> {",
           "<ir_version: 8\ng (float a, float b) => (y) <float w = {1}> {",
           "<opset_import: [\"\" 17]> g (float a, float b) => (y) <float w = {1}> {",
       }) {
    const auto parsed = parse_text(fmt::format("{}\n  y = Sum(a, b, w)\n}}", signature)).value();
    INFO(signature << '\n' << errors_of(parsed));
    CHECK(parsed.syntax_errors.size() == 1);
    CHECK(outline(parsed) == "y=Sum(a,b,w)");
    const auto graph = graph_of(parsed);
    REQUIRE((graph.input_size() == 2 && graph.output_size() == 1 && graph.initializer_size() == 1));
    CHECK(graph.input(0).name() + graph.input(1).name() + graph.initializer(0).name() == "abw");
  }
}

TEST_CASE("a broken initializer becomes a broken node, whose output has no shape", "[onnx-text]") {
  const auto parsed = parse_text("g () => (y) <float[2] w = {1 2}, flaot v = {1}> { y = Add(w, v) }").value();
  CHECK(outline(parsed) == "w=() v=() y=Add(w,v)");
  CHECK(parsed.syntax_errors.size() == 2);
}

TEST_CASE("nesting and errors are bounded", "[onnx-text]") {
  const auto nested = [](std::size_t depth) {
    return repeat("g () => () { y = If<b = ", depth) + "g () => () {}" + repeat(">() }", depth);
  };
  CHECK(parse_text(nested(limits::nesting)).value().source_map.graphs.size() == limits::nesting + 1);
  CHECK(parse_text(nested(limits::nesting + 1)).error().message.contains("limit of 256"));
  CHECK(parse_text("g (" + repeat("seq(", 100'000)).error().message.contains("limit of 256"));
  CHECK(parse_text("g () => () {\n" + repeat("y = Op(1)\n", 1000)).error().where.begin == TextPosition{2, 8});
  CHECK_FALSE(parse_text("graph {" + repeat("node { attribute { g {", 100'000)));
  CHECK_FALSE(parse_text(R"({"graph":)" + repeat(R"({"node": [{"attribute": [{"g":)", 100'000)));
}

TEST_CASE("a byte order mark, CRLF and leading comments make no difference", "[onnx-text]") {
  for (const std::string_view text :
       {"<doc_string: \"a\nb\">\ng (float x) => (y) {\n}\n", "ir_version: 8\ngraph {\n}\n",
        "{\n\"irVersion\": 8,\n\"graph\": {}}\n"}) {
    std::string saved = text.starts_with('{') ? "\xEF\xBB\xBF" : "\xEF\xBB\xBF# {a: \"\r\n";
    for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
    CHECK(recognise_text(saved) == Recognition::yes);
    CHECK(parse_text(saved).value().encoded == parse_text(text).value().encoded);
  }
}

TEST_CASE("the nodes of a textproto have their places, in bytes", "[onnx-text]") {
  constexpr std::string_view text =
      "graph {\n\tinput { name: 'x' }\n\tnode {\tinput: [\"x\", \"é\"] input: \"w\" op_type: \"If\"\n"
      "  attribute { g { node: [{ op_type: 'A' }, { output: 'b' }] } } }\n}\nfunctions { input: 'p' }";
  const auto graphs = parse_text(text).value().source_map.graphs;
  REQUIRE(graphs.size() == 3);
  CHECK(at(text, graphs[0].inputs.at(0)) == "'x'");
  const NodeRanges& node = graphs[0].nodes.at(0);
  CHECK(node.whole.begin == TextPosition{3, 2});
  CHECK(at(text, node.inputs.at(1)) == "\"é\"");
  CHECK(at(text, node.inputs.at(2)) == "\"w\"");
  CHECK(at(text, node.op) == "\"If\"");
  CHECK(at(text, graphs[1].nodes.at(1).whole) == "{ output: 'b' }");
  CHECK(at(text, graphs[2].inputs.at(0)) == "'p'");
}

TEST_CASE("a mistake in a textproto or in JSON has its line and column", "[onnx-text]") {
  const ReadError textproto = parse_text("ir_version: 8\ngraph {\n\tname: 3\n}").error();
  CHECK(textproto.where.begin == TextPosition{3, 8});
  CHECK(textproto.message == "Expected string, got: 3");
  const ReadError json = parse_text("{\"irVersion\": 8,\n \"graph\": {\n  \"nodes\": []}}").error();
  CHECK(json.where.begin.line == 3);
  CHECK(json.message == "no such field: 'nodes'");
  CHECK(parse_text("{\"irVersion\": 8,\n \"graph\": {").error().where.begin.line == 2);
}

TEST_CASE("models are told from other text by content", "[onnx-text]") {
  for (const std::string_view model :
       {"<ir_version: 8> g", "g (float[N] x) => (y) {", R"(graph { node { op_type: "Add")",
        R"({"graph": {"node": [{"opType": "Add")", R"({"ir_version": 8, "graph": {}})"}) {
    INFO(model);
    CHECK(recognise_text(model) == Recognition::yes);
  }
  for (const std::string_view other : {
           "",
           "# only a comment\n",
           "\x08\x08\x12\x07pytorch",
           R"(node { name: "x" op: "Placeholder" })",
           R"(ir_version: 6 producer_name: "GE" graph { node { op_type: "ge:Data" } })",
           R"(name: "g" graph { op { name: "x" type: "Data" } })",
           R"(name: "net" platform: "onnxruntime_onnx" input [{ data_type: TYPE_FP32 }])",
           R"({"model_type": "bert", "export": {"ir_version": 8, "graph": {}}})",
           R"({"file": "a.onnx", "ir_version": 8, "graph": "main"})",
           R"({"graph": {"nodes": []}})",
           "{}",
           "<!DOCTYPE html>",
           "<svg:svg>",
           "print(x)",
           "version https://git-lfs.github.com/spec/v1",
       }) {
    INFO(other);
    CHECK(recognise_text(other) == Recognition::no);
  }
  CHECK(recognise_text("// no comment\ng (float x) => (float y) {") == Recognition::maybe);
  CHECK(recognise_text("ir_version: 8 graph {} opset_imprt {}") == Recognition::maybe);
  CHECK(recognise_text(repeat("# licence\n", 500).substr(0, Frontend::head_size)) == Recognition::maybe);
}

}  // namespace
}  // namespace graphlens::onnx
