// Holds our parser of ONNX's text syntax to libonnx's.
#include <fmt/format.h>
#include <google/protobuf/json/json.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/field_comparator.h>
#include <google/protobuf/util/message_differencer.h>
#include <onnx/defs/parser.h>
#include <onnx/defs/printer.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <fstream>
#include <optional>

#include "frontends/onnx/text/text_model.h"
#include "tests/unit/onnx_text/text_generator.h"
#include "tests/unit/support/paths.h"

namespace graphlens::onnx {
namespace {

using ::onnx::AttributeProto;
using ::onnx::ModelProto;

/// libonnx leaves the 2 of `alpha: float = 2` in the integer field too, which its own checker then refuses.
void drop_stray_integers(google::protobuf::RepeatedPtrField<AttributeProto>& attributes) {
  for (AttributeProto& attribute : attributes) {
    if (attribute.type() == AttributeProto::FLOAT) attribute.clear_i();
    if (!attribute.has_g()) continue;
    for (auto& node : *attribute.mutable_g()->mutable_node()) drop_stray_integers(*node.mutable_attribute());
  }
}

std::optional<ModelProto> theirs(const std::string& text) {
  ModelProto model;
  try {
    if (!::onnx::OnnxParser::Parse(model, text.c_str()).IsOK()) return std::nullopt;
  } catch (const std::logic_error&) {
    return std::nullopt;  // a number that is out of range
  }
  for (auto& node : *model.mutable_graph()->mutable_node()) drop_stray_integers(*node.mutable_attribute());
  for (auto& function : *model.mutable_functions()) {
    drop_stray_integers(*function.mutable_attribute_proto());
    for (auto& node : *function.mutable_node()) drop_stray_integers(*node.mutable_attribute());
  }
  return model;
}

ModelProto ours(const std::string& text) {
  const auto parsed = parse_text(text);
  INFO((parsed ? "" : parsed.error().message));
  REQUIRE(parsed);
  for (const SyntaxError& error : parsed->syntax_errors) {
    FAIL(fmt::format("{}:{}: {}", error.where.begin.line, error.where.begin.column, error.message));
  }
  ModelProto model;
  REQUIRE(model.ParseFromString(parsed->encoded));
  return model;
}

void check_equal(const ModelProto& expected, const ModelProto& actual) {
  if (expected.SerializeAsString() == actual.SerializeAsString()) return;
  std::string report;
  google::protobuf::util::DefaultFieldComparator comparator;
  comparator.set_treat_nan_as_equal(true);
  google::protobuf::util::MessageDifferencer differencer;
  differencer.set_field_comparator(&comparator);
  differencer.ReportDifferencesToString(&report);
  const bool is_equal = differencer.Compare(expected, actual);
  INFO(report);
  REQUIRE(is_equal);
}

void check_same(const std::string& text) {
  INFO(text);
  const auto expected = theirs(text);
  REQUIRE(expected);
  check_equal(*expected, ours(text));
}

std::string with_node(std::string_view node) {
  return fmt::format("g (float x) => (float y) {{ {} }}", node);
}

TEST_CASE("headers and signatures parse as in libonnx", "[onnx-text]") {
  for (
      const char* text : {
          "g () => () {}",
          "g => (y) {}",
          R"("a graph" (x, "a b", float "") => ("y/0") <> {})",
          R"(<ir_version: 8, opset_import: ["" : 17, "a.b": 1], producer_name: "p", producer_version: "1",
               domain: "d", model_version: -3, doc_string: "two
               lines \" \\ \n", metadata_props: ["k": "v", "": ""]> g () => () {})",
          "<opset_import: [], metadata_props: []> g () => () {}",
          R"(g (float[] a, int64[N, ?, 3, "n + 1", -1] b, bool c) => (float16[0] d) {})",
          "g (seq(map(int64, optional(float[2]))) a, sparse_tensor(int8[4, 4]) b) => () {}",
          "g (float[2] w = {1, 2.5}, x) => () <int64 n = {3}, float[N] t, u, string[1] s = {\"a\"}> {}",
          R"(g () => () <float[2] w = ["location": "w.bin", "offset": "0"], float[0] e = {}, float[1] n = > {})",
          "g () => () <double[4] d = {1e300, -inf, NaN, 1.}, uint64[2] u = {18446744073709551615, -1}> {}",
          "g () => () <complex64[1] c = {1, 2}, float16[1] h = {15360}, int4[2] q = {-1}> {}",
          "g (float[2] float, float\n x) => (float map) {}",
          "# comment\ng # another\n() => () {} # last",
          R"(g () => () {}
              <domain: "local", opset_import: ["": 18], overload: "o", doc_string: "d">
              f <a, b: int = 2, c = [1.5], "d e"> (x, float[N] y) => (int64 z) <float t> { z = Op<k: int = @a>(x) }
              h () => () {})",
      }) {
    check_same(text);
  }
}

TEST_CASE("nodes parse as in libonnx", "[onnx-text]") {
  for (const char* node : {
           "y = Relu(x)",
           R"([n] a, "b c" = com.example.Op:overload(x) ["n 2"] y = Op() [] = Op(y))",
           R"(, y, = Op(, x, , "", z,))",
           "y = (x)",
           "y = a . b . Op (x)",
           R"(y = Op<i = 1, f = -2.5e-3, s = "s", n = nan, m = -Infinity>(x))",
           R"(y = Op(x)<is = [1, -2], fs = [1.5, 2], ss = ["a", ""], e: ints = [], g: floats = [1]>)",
           "y = Op<f: float = 2, l: int = [1, 2], r = @outer, q: floats = @\"a b\">(x)",
           "y = Op<t = float[2] {1, 2}, n = int64 name {1}, e: tensor = bool[1] b = {1}>(x)",
           R"(y = Op<t = float[2] w ["location": "w.bin"], p = float[N], q: type_proto = seq(int8)>(x))",
           R"(y = If(x)<then_branch = t () => (a) { a = Op(x) },
                        else_branch: graph = e => (b) <int8 b = {1}> {}>)",
       }) {
    check_same(with_node(node));
  }
}

TEST_CASE("what libonnx refuses for good reason is refused", "[onnx-text]") {
  for (const char* node : {"y = Op<a = []>(x)", "y = Op<a: int = []>(x)", "y = Op<a = [1, 2.5]>(x)",
                           "y = Op<a: ints = 1>(x)", "y = Op<a: int = 1.5>(x)", "y = Op<a = float[N] {1}>(x)",
                           "y = Op<a = int8 {3000000000}>(x)", "y = Op<a = 99999999999999999999>(x)",
                           "y = Op<a = 1e99>(x)", "y = Op<a = 1>(x)<b = 2>", "y = Op(1)"}) {
    INFO(node);
    CHECK_FALSE(theirs(with_node(node)));
    CHECK_FALSE(parse_text(with_node(node)).value().syntax_errors.empty());
  }
}

TEST_CASE("what libonnx prints but cannot read back is read", "[onnx-text]") {
  for (
      const char* node : {
          R"(y = my-org.v2.3.Op-x <a.b: int = 1> (x))",
          R"(y = Op <a: strings = ], b: sparse_tensor = , c: undefined = > (x))",
          R"(y = Op <a: tensor = float[1] "a/b" {1}, b: tensor = float["location": "w"]> (x))",
          R"(y = Op <a: tensors = [float {1}, int64[1] {2}], b: type_protos = [float, seq(undefined[])]> (x))",
          R"(y = Op (x) <a: graphs = ["" ( map) => ( y) {}, "b/1" () => () {}]>)",
      }) {
    const ModelProto model = ours(with_node(node));
    std::string printed = ::onnx::ProtoToString(model);
    std::string written = with_node(node);
    std::erase_if(printed, [](char c) { return c == ' ' || c == '\n'; });
    std::erase(written, ' ');
    CHECK(printed.substr(printed.find("g(")) == written);
  }
  const ModelProto elided = ours("g () => () <float16[2] w = ..., string[0] s = }> {}");
  CHECK(elided.graph().initializer_size() == 2);
}

TEST_CASE("generated texts parse as in libonnx", "[onnx-text]") {
  for (unsigned seed = 0; seed < 500; ++seed) check_same(generate_text(seed));
}

TEST_CASE("a mutated text gives a model, and libonnx's if that takes it", "[onnx-text]") {
  int taken = 0;
  for (unsigned seed = 0; seed < 4000; ++seed) {
    const std::string text = mutate_text(generate_text(seed), seed);
    INFO(text);
    const auto parsed = parse_text(text);
    if (!parsed) continue;
    ModelProto model;
    REQUIRE(model.ParseFromString(parsed->encoded));
    const auto expected = theirs(text);
    if (!expected) continue;
    // libonnx overlooks a mistake in the default of a function's attribute.
    const auto has_defaults = [](const auto& function) { return function.attribute_proto_size() > 0; };
    if (!parsed->syntax_errors.empty() && std::ranges::any_of(expected->functions(), has_defaults)) continue;
    ++taken;
    check_same(text);
  }
  CHECK(taken > 100);
}

TEST_CASE("a mutated textproto or JSON gives a model, or an error with a place", "[onnx-text]") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    ModelProto model = ours(generate_text(seed));
    std::string textproto;
    std::string json;
    REQUIRE(google::protobuf::TextFormat::PrintToString(model, &textproto));
    REQUIRE(google::protobuf::json::MessageToJsonString(model, &json).ok());
    for (const std::string& text : {mutate_text(textproto, seed), mutate_text(json, seed)}) {
      INFO(text);
      const auto parsed = parse_text(text);
      CHECK((parsed ? model.ParseFromString(parsed->encoded) : parsed.error().where.begin.line > 0));
    }
  }
}

TEST_CASE("the printed form of every model of the corpus parses as in libonnx", "[onnx-text][corpus]") {
  const auto corpus = shared_folder() / "corpus";
  if (!std::filesystem::exists(corpus)) SKIP("there is no corpus at " << corpus);
  int compared = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(corpus)) {
    ModelProto model;
    std::ifstream file(entry.path(), std::ios::binary);
    if (entry.path().extension() != ".onnx" || !model.ParseFromIstream(&file)) continue;
    INFO(entry.path());
    std::string text;
    try {
      text = ::onnx::ProtoToString(model);
    } catch (const std::runtime_error&) {
      continue;  // the printer refuses a tensor whose size is wrong
    }
    std::erase(text, '\r');
    const ModelProto actual = ours(text);
    CHECK(actual.graph().node_size() == model.graph().node_size());
    CHECK(actual.graph().initializer_size() == model.graph().initializer_size());
    if (const auto expected = theirs(text)) {
      ++compared;
      check_equal(*expected, actual);
    }
  }
  CHECK(compared > 0);
}

}  // namespace
}  // namespace graphlens::onnx
