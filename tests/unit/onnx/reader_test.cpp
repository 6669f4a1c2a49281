#include <fmt/format.h>
#include <onnx/defs/parser.h>

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "core/io/weights.h"
#include "core/support/limits.h"
#include "frontends/onnx/frontend.h"
#include "frontends/protobuf/wire.h"
#include "tests/unit/support/models.h"

namespace graphlens {
namespace {

/// Counts the bytes that are read from it.
class MeteredSource final : public ByteSource {
 public:
  explicit MeteredSource(std::string bytes) : source_(memory_source(std::move(bytes))) {}

  [[nodiscard]] std::uint64_t size() const override { return source_->size(); }
  [[nodiscard]] std::unique_ptr<ByteReader> open() const override { return std::make_unique<Reader>(*this); }

  mutable std::size_t bytes_read = 0;

 private:
  struct Reader final : ByteReader {
    explicit Reader(const MeteredSource& metered) : owner(&metered) {}
    void read(std::uint64_t offset, std::span<char> into) override {
      owner->bytes_read += into.size();
      owner->source_->open()->read(offset, into);
    }
    void verify_unchanged() override {}
    const MeteredSource* owner;
  };

  std::shared_ptr<const ByteSource> source_;
};

constexpr int element_total = 100'000;

::onnx::ModelProto small_model() {
  ::onnx::ModelProto model;
  REQUIRE(::onnx::OnnxParser::Parse(model, R"(<ir_version: 10, opset_import: ["" : 21]>
    g (bool c, float[1] x) => (float[?] y) <float[1] w = {1}, int64[1] counts = {1}> {
      k = Constant<value = float[1] {2}>()
      y = If(c) <then_branch = a () => (p) <float[1] inner = {3}> { p = Add(inner, w) },
                 else_branch = b () => (q) { q = Gather<axis = 0>(k, counts) }> })")
              .IsOK());
  return model;
}

/// With large data in each place and form that it can take.
::onnx::ModelProto heavy_model() {
  ::onnx::ModelProto model = small_model();
  ::onnx::GraphProto& graph = *model.mutable_graph();
  ::onnx::TensorProto& inner =
      *graph.mutable_node(1)->mutable_attribute(0)->mutable_g()->mutable_initializer(0);
  for (::onnx::TensorProto* tensor :
       {graph.mutable_initializer(0), graph.mutable_node(0)->mutable_attribute(0)->mutable_t()}) {
    tensor->set_dims(0, element_total);
    tensor->set_raw_data(std::string(4UL * element_total, static_cast<char>(tensor->float_data(0))));
    tensor->clear_float_data();
  }
  inner.set_dims(0, element_total);
  inner.mutable_float_data()->resize(element_total, 3);
  graph.mutable_initializer(1)->set_dims(0, element_total);
  graph.mutable_initializer(1)->mutable_int64_data()->resize(element_total, -1);
  return model;
}

std::expected<ReadResult, ReadError> read(std::string bytes) {
  return onnx::frontend().read({.path = "/models/model.onnx", .source = memory_source(std::move(bytes))});
}

TEST_CASE("weights are not read, wherever they are") {
  const auto source = std::make_shared<MeteredSource>(heavy_model().SerializeAsString());
  const auto result = onnx::frontend().read({.path = "/models/model.onnx", .source = source});
  REQUIRE(result);
  CHECK(Analysis(result->model, {}).diagnostics().size() == 3);  // x is unused; Add and Gather are constant.
  CHECK(source->bytes_read < source->size() / 50);

  const std::string counts = read_weights(*result->model, *result->model->main.initializers[1]);
  CHECK(counts.substr(8) == std::string(8UL * (element_total - 1), '\xff'));
}

TEST_CASE("a record that has moved is not parsed again, and finds its weights") {
  ::onnx::ModelProto proto = heavy_model();
  const ModelPtr before = test::read_bytes(proto.SerializeAsString()).model;
  proto.set_producer_name(std::string(5000, 'p'));
  proto.mutable_graph()->mutable_node()->SwapElements(0, 1);
  (*proto.mutable_graph()->mutable_initializer(0)->mutable_raw_data())[0] = 9;
  const ReadResult after = test::read_bytes(proto.SerializeAsString(), before.get());

  CHECK(after.parsed_nodes == 0);
  CHECK(after.model->main.nodes[1] == before->main.nodes[0]);
  CHECK(read_weights(*after.model, *after.model->main.nodes[1]->attributes[0].tensors()[0]) ==
        std::string(4UL * element_total, 2));
  CHECK(read_weights(*after.model, *after.model->main.initializers[0])[0] == 9);
  CHECK(read_weights(*before, *before->main.initializers[0])[0] == 1);
}

TEST_CASE("a file that ends within its graph is said to be cut off there") {
  ::onnx::ModelProto model = small_model();
  model.clear_opset_import();
  const std::string bytes = model.SerializeAsString();
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    const auto result = read(bytes.substr(0, size));
    REQUIRE_FALSE(result);
    CHECK(result.error().message.contains("cut off at byte " + std::to_string(size)));
  }
}

TEST_CASE("damaged bytes are refused or analysed, and never crash") {
  const std::string original = small_model().SerializeAsString();
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int refused = 0;
  int faulty = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string bytes = original;
    for (auto flips = 1 + (random() % 3); flips > 0; --flips)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    const auto result = read(bytes);
    refused += result ? 0 : 1;
    faulty += result && Analysis(result->model, {}).diagnostics().size() > 2 ? 1 : 0;
  }
  CHECK(refused > 1000);
  CHECK(faulty > 1000);
}

TEST_CASE("graphs may nest up to the limit") {
  const auto nested = [](std::size_t depth) {
    ::onnx::ModelProto model = small_model();
    ::onnx::GraphProto* graph = model.mutable_graph();
    for (std::size_t level = 0; level < depth; ++level)
      graph = graph->add_node()->add_attribute()->mutable_g();
    return model.SerializeAsString();
  };
  CHECK(read(nested(limits::nesting)));
  const auto result = read(nested(limits::nesting + 1));
  REQUIRE_FALSE(result);
  CHECK(result.error().message.contains("limit of 256"));
}

/// A graph of so many records that a second thread reads ahead, with all that makes it stop and start again.
std::string long_graph(int count, int changed = -1) {
  std::string bytes;
  for (int i = 0; i < count; ++i) {
    ::onnx::GraphProto part;
    ::onnx::NodeProto& node = *part.add_node();
    node.set_op_type(i == changed ? "Sub" : "Add");
    node.add_input(fmt::format("w{}", i));
    node.add_output(fmt::format("v{}", i));
    if (i == 5'000) node.set_doc_string(std::string(40'000, 'd'));
    if (i == 9'000) part.set_name("late");
    ::onnx::TensorProto& weight = *part.add_initializer();
    weight.set_name(node.input(0));
    weight.set_data_type(::onnx::TensorProto::UINT8);
    weight.add_dims(i % 7 == 0 ? 2'000 : i % 500);
    weight.set_raw_data(std::string(static_cast<std::size_t>(weight.dims(0)), static_cast<char>(i)));
    bytes += part.SerializeAsString();
  }
  return bytes;
}

std::string model_around(const std::string& graph) {
  std::string bytes = "\x08\x0a\x3a";
  proto::append_varint(bytes, graph.size());
  return bytes + graph;
}

TEST_CASE("a long graph is read whole and in order, at first and after a save") {
  constexpr int count = 14'000;
  const ReadResult first = test::read_bytes(model_around(long_graph(count)));
  const ReadResult second = test::read_bytes(model_around(long_graph(count, 7'777)), first.model.get());
  CHECK(second.parsed_nodes == 1);
  CHECK(second.model->main.nodes[7'777]->op == "Sub");
  for (const ModelPtr& model : {first.model, second.model}) {
    REQUIRE(model->main.nodes.size() == count);
    REQUIRE(model->main.initializers.size() == count);
    CHECK(model->main.name == "late");
    int wrong = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Tensor& weight = *model->main.initializers[i];
      std::string data;
      stream_weights(*model, weight, [&](std::string_view piece) { data += piece; });
      const bool is_right = model->main.nodes[i]->inputs[0] == weight.name &&
                            weight.name == fmt::format("w{}", i) &&
                            data == std::string(i % 7 == 0 ? 2'000 : i % 500, static_cast<char>(i));
      wrong += is_right ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("damage late in a long graph is reported at its own record") {
  const std::string sound = long_graph(4'500);
  // A node with a field of no wire type, and a field that is longer than its graph.
  for (const std::string damage : {"\x0a\x01\x0f", "\x0a\xff\xff\x7f"}) {
    const std::string bytes = model_around(sound + damage + long_graph(10)) + "\x08\x0a";
    const auto read = onnx::frontend().read({.path = "/model.onnx", .source = memory_source(bytes)});
    REQUIRE_FALSE(read);
    const std::size_t position = bytes.size() - damage.size() - long_graph(10).size() - 2;
    CHECK(read.error().message.contains(fmt::format("at byte {}", position)));
  }
}

}  // namespace
}  // namespace graphlens
