#include <fmt/format.h>
#include <onnx/defs/parser.h>

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "core/analysis/sizes.h"
#include "core/index/labels.h"
#include "tests/unit/support/models.h"

namespace graphlens {
namespace {

namespace pb = ::onnx;

pb::ModelProto parse(const std::string& text) {
  pb::ModelProto model;
  REQUIRE(pb::OnnxParser::Parse(model, text.c_str()).IsOK());
  return model;
}

pb::ModelProto varied_model() {
  return parse(R"(<ir_version: 10, opset_import: ["" : 21, "local" : 1, "vendor" : 1]>
    g (float[n, 4] x, bool c, int64 trips, float[4] fed = {1, 2, 3, 4}) => (float[?, ?] y, int64[?] size)
      <float[4, 2] w = {1, 2, 3, 4, 5, 6, 7, 8}, int64[1] free = {-1}, int64[1] two = {2}, float[n, 2] product, float[n, 4] odd> {
      [m] product = MatMul(x, w)
      [r] active = Relu(product)
      rows = Shape<end = 1>(active)
      target = Concat<axis = 0>(rows, free)
      [back] flat = Reshape(active, target)
      columns = Shape<start = 1>(flat)
      is_pair = Equal(columns, two)
      [choose] picked = If(is_pair) <
        then_branch = t () => (p) { scaled = Mul(flat, active) p = If(c) <
          then_branch = tt () => (pp) { pp = Add(scaled, product) }, else_branch = te () => (pq) { pq = Neg(flat) }> },
        else_branch = e () => (q) <int64[1] last = {1}> { q = Squeeze(flat, last) }>
      [again] grown, each = Loop(trips, "", picked) <body = b (int64 i, bool go, state) => (on, more, seen) {
        on = Identity(go)  more = Concat<axis = 0>(state, active)  seen = local.Twice<along = 1>(active) }>
      odd = vendor.Magic(x)
      shifted = Add(odd, fed)
      y = local.Twice(grown)
      size = Shape(shifted)
    }
    <domain: "local", opset_import: ["" : 21]>
    Twice <along: int = 0> (a) => (b) { negated = Neg(a)  b = Concat<axis: int = @along>(a, negated) })");
}

/// Everything that an analysis says.
std::string dump(const Analysis& analysis) {
  const Index& index = analysis.index();
  std::string text = fmt::format("{}\n", analysis.uses_declared_types());
  for (const ValueId value : index.values()) {
    const Fact& fact = analysis.fact(value);
    text += fmt::format("{} {} {} {} {}\n", index[value].name, index[value].reads, fact.type,
                        fact.elements ? to_string(*fact.elements) : "", analysis.sizes().fact(value).type);
  }
  for (const NodeRequirement& source : analysis.sizes().always().sources)
    text += fmt::format("{} {}\n", id_of(index, source.node), hash_of(source.requirement.condition));
  for (const Diagnostic& found : analysis.diagnostics()) {
    text += fmt::format("{} {} {} {} {}\n", name_of(found.code), name_of(found.severity),
                        found.at.node ? id_of(index, found.at.node) : "", found.at.value, found.message);
    for (const Note& note : found.related) text += note.message + "\n";
    for (const Fix& fix : found.fixes) text += fmt::format("{} {}\n", fix.title, fix.safe);
  }
  return text;
}

class Editor {
 public:
  explicit Editor(unsigned seed) : random_(seed) {}

  void edit(pb::ModelProto& model) {
    std::vector<pb::GraphProto*> graphs{model.mutable_graph()};
    names_.clear();
    for (std::size_t i = 0; i < graphs.size(); ++i) {
      for (const auto& input : graphs[i]->input()) names_.push_back(input.name());
      for (const auto& tensor : graphs[i]->initializer()) names_.push_back(tensor.name());
      for (auto& node : *graphs[i]->mutable_node()) {
        names_.insert(names_.end(), node.output().begin(), node.output().end());
        for (auto& attribute : *node.mutable_attribute()) {
          if (attribute.has_g()) graphs.push_back(attribute.mutable_g());
        }
      }
    }
    pb::GraphProto& graph = *graphs[below(2) == 0 ? 0 : below(static_cast<int>(graphs.size()))];
    switch (below(12)) {
      case 0: edit_nodes(*model.mutable_functions(0)->mutable_node()); break;
      case 1: model.mutable_opset_import(0)->set_version(11 + below(12)); break;
      case 2: retype(*graph.mutable_input()); break;
      case 3: retype(below(2) == 0 ? *graph.mutable_value_info() : *graph.mutable_output()); break;
      case 4: edit_initializers(graph); break;
      default: edit_nodes(*graph.mutable_node());
    }
  }

  /// Leaves every node and value of the main graph in its place.
  void edit_in_place(pb::GraphProto& graph) {
    const int at = below(graph.node_size());
    pb::NodeProto& node = *graph.mutable_node(at);
    names_ = {"x", "w", "two", "nowhere", "produce", ""};
    for (int i = 0; i < at; ++i) names_.push_back(graph.node(i).output(0));
    switch (below(6)) {
      case 0: node.set_op_type(below(2) == 0 ? "Relu" : "Shape"); break;
      case 1: node.set_name(below(2) == 0 ? "m" : "other"); break;
      case 2: graph.mutable_initializer(below(graph.initializer_size()))->set_dims(0, below(3)); break;
      case 3: graph.mutable_initializer(2)->set_int64_data(0, below(4)); break;
      default: node.set_input(below(node.input_size()), any_name());
    }
  }

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

 private:
  std::string any_name() { return names_[static_cast<std::size_t>(below(static_cast<int>(names_.size())))]; }

  void edit_nodes(google::protobuf::RepeatedPtrField<pb::NodeProto>& nodes) {
    if (nodes.empty()) return;
    const int at = below(nodes.size());
    pb::NodeProto& node = nodes[at];
    switch (below(8)) {
      case 0: nodes.DeleteSubrange(at, 1); break;
      case 1: nodes.SwapElements(at, below(nodes.size())); break;
      case 2:
        node.set_op_type(std::array{"Relu", "Add", "Shape", "Transpose", "Size",
                                    "Nothing"}[static_cast<std::size_t>(below(6))]);
        break;
      case 3: node.set_output(0, any_name()); break;
      case 4: node.set_name(fmt::format("n{}", below(4))); break;
      case 5: insert_copy(nodes, at); break;
      default:
        if (node.input_size() > 0) node.set_input(below(node.input_size()), any_name());
    }
  }

  void insert_copy(google::protobuf::RepeatedPtrField<pb::NodeProto>& nodes, int at) {
    pb::NodeProto copy = nodes[at];
    if (below(4) != 0) copy.set_output(0, fmt::format("fresh{}", below(1000)));
    nodes.Add(std::move(copy));
    for (int i = nodes.size() - 1; i > at; --i) nodes.SwapElements(i, i - 1);
  }

  void retype(google::protobuf::RepeatedPtrField<pb::ValueInfoProto>& values) {
    if (values.empty()) return;
    auto& tensor = *values[below(values.size())].mutable_type()->mutable_tensor_type();
    if (below(2) == 0 || tensor.shape().dim_size() == 0) {
      tensor.set_elem_type(below(2) == 0 ? pb::TensorProto::FLOAT : pb::TensorProto::INT64);
    } else {
      tensor.mutable_shape()->mutable_dim(below(tensor.shape().dim_size()))->set_dim_value(1 + below(4));
    }
  }

  void edit_initializers(pb::GraphProto& graph) {
    if (graph.initializer_size() == 0) return;
    pb::TensorProto& tensor = *graph.mutable_initializer(below(graph.initializer_size()));
    if (below(3) == 0) {
      pb::TensorProto copy = tensor;
      copy.set_name(any_name());
      graph.mutable_initializer()->Add(std::move(copy));
    } else if (tensor.int64_data_size() > 0) {
      tensor.set_int64_data(0, below(4) - 1);
    } else {
      tensor.mutable_dims()->SwapElements(0, tensor.dims_size() - 1);
    }
  }

  std::mt19937 random_;
  std::vector<std::string> names_;
};

struct Revision {
  std::size_t parsed = 0;
  AnalysisPtr analysis;
};

Revision save(const pb::ModelProto& proto, const Revision& before, const AnalysisOptions& options = {}) {
  const ReadResult read =
      test::read_bytes(proto.SerializeAsString(), before.analysis ? &before.analysis->model() : nullptr);
  return {read.parsed_nodes, std::make_shared<const Analysis>(read.model, options, before.analysis.get())};
}

TEST_CASE("after each of thousands of random edits, the incremental result equals a fresh one") {
  const pb::ModelProto original = varied_model();
  Revision revision = save(original, {});
  REQUIRE_FALSE(
      std::ranges::contains(revision.analysis->diagnostics(), Severity::error, &Diagnostic::severity));

  Editor editor(3);
  pb::ModelProto proto = original;
  std::size_t checked = 0;
  std::size_t total = 0;
  for (int round = 0; round < 10'000; ++round) {
    // Faults hide each other, so the model is mended now and then.
    if (editor.below(4) == 0) proto = original;
    editor.edit(proto);
    AnalysisOptions options;
    if (editor.below(10) == 0) options.use_declarations = false;
    if (editor.below(10) == 0) options.allows_assumptions = false;
    if (editor.below(10) == 0) options.input_shapes = {{"x", {3, 3 + editor.below(2)}}};
    revision = save(proto, revision, options);
    INFO("round " << round);
    REQUIRE(dump(*revision.analysis) == dump(*test::analyze_proto(proto, options)));
    checked += revision.analysis->checked_nodes();
    total += revision.analysis->index().nodes().size();
  }
  CHECK(checked < total * 3 / 4);
}

TEST_CASE("an edit in place patches the earlier analysis, and the result equals a fresh one") {
  pb::ModelProto original = varied_model();
  // A default among the initializers rules a patch out.
  original.mutable_graph()->mutable_initializer()->DeleteSubrange(0, 1);
  Revision revision = save(original, {});
  Editor editor(5);
  pb::ModelProto proto = original;
  int patches = 0;
  constexpr int rounds = 4'000;
  for (int round = 0; round < rounds; ++round) {
    if (editor.below(2) == 0) proto = original;
    if (editor.below(4) != 0) editor.edit_in_place(*proto.mutable_graph());
    const Revision before = std::exchange(revision, save(proto, revision));
    INFO("round " << round);
    REQUIRE(dump(*revision.analysis) == dump(*test::analyze_proto(proto, {})));
    patches += revision.analysis->index().patch_from(before.analysis->index()) != nullptr ? 1 : 0;
  }
  CHECK(patches > rounds / 2);
}

TEST_CASE("work goes only as far as a change reaches") {
  std::string nodes;
  for (int i = 0; i < 100; ++i)
    nodes += fmt::format("v{} = {}(v{})\n", i + 1, i == 60 ? "Size" : "Identity", i);
  pb::ModelProto proto = parse(
      R"(<ir_version: 10, opset_import: ["" : 21]> g (float[2, 3] v0) => (int64 v100) {)" + nodes + "}");
  Revision revision = save(proto, {});
  const auto work = [&] {
    revision = save(proto, revision);
    return std::pair(revision.parsed, revision.analysis->checked_nodes());
  };
  using Work = std::pair<std::size_t, std::size_t>;
  CHECK(work() == Work(0, 0));

  proto.mutable_graph()->mutable_node(10)->set_op_type("Relu");
  CHECK(work() == Work(1, 1));

  // The shape changes from here on, until Size makes the same of it.
  proto.mutable_graph()->mutable_node(50)->set_op_type("Transpose");
  CHECK(work() == Work(1, 11));

  auto& list = *proto.mutable_graph()->mutable_node();
  pb::NodeProto& added = *list.Add();
  added = list[0];
  added.set_output(0, "aside");
  for (int i = list.size() - 1; i > 0; --i) list.SwapElements(i, i - 1);
  CHECK(work() == Work(1, 1));
}

}  // namespace
}  // namespace graphlens
