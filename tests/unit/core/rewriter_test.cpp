#include "core/passes/rewriter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>
#include <random>

#include "core/ir/elements.h"
#include "core/ops/dialect.h"
#include "core/passes/op.h"
#include "frontends/onnx/backend.h"
#include "tests/unit/support/models.h"

namespace graphlens {
namespace {

constexpr unsigned rewriter_seeds = 300;

/// Writes a graph of exact integer ops, with Ifs whose branches read outer values and reuse each other's
/// names.
class GraphText {
 public:
  explicit GraphText(std::mt19937& random) : random_(&random) {}

  std::string model() {
    std::vector<std::string> scope{"x", "z", "w", "k"};
    const std::string body = nodes(scope, 0);
    std::vector<std::string> outputs{"int64 " + scope.back()};
    if (pick(2) == 0) outputs.push_back("int64 " + scope[scope.size() - 2]);
    return fmt::format("g (int64 x, int64 z, bool c) => ({}) <int64 w = {{3}}, int64 k = {{5}}> {{ {} }}",
                       fmt::join(outputs, ", "), body);
  }

 private:
  std::size_t pick(std::size_t count) { return (*random_)() % count; }

  std::string nodes(std::vector<std::string>& scope, int depth) {
    std::string text;
    for (std::size_t left = 2 + pick(depth == 0 ? 10 : 3); left > 0; --left) {
      const std::string recent = scope[scope.size() - 1 - pick(3)];
      const std::string other = scope[pick(scope.size())];
      std::string call;
      switch (pick(depth < 2 ? 6 : 5)) {
        case 0: call = fmt::format("Neg({})", recent); break;
        case 1: call = fmt::format("Add({}, {})", recent, other); break;
        case 2: call = fmt::format("Sub({}, {})", recent, other); break;
        case 3:
        case 4: call = fmt::format("Identity({})", recent); break;
        default:
          call = "If(c) <then_branch = " + branch(scope, depth);
          call += ", else_branch = " + branch(scope, depth) + ">";
      }
      // Some names are those that the rewriter would make up.
      scope.push_back(fmt::format("v{}{}", scope.size(), pick(4) == 0 ? "_Neg_out" : ""));
      text += fmt::format("{} = {}\n", scope.back(), call);
    }
    return text;
  }

  std::string branch(std::vector<std::string> scope, int depth) {
    const std::string body = nodes(scope, depth + 1);
    return fmt::format("b () => (int64 {}) {{ {} }}", scope.back(), body);
  }

  std::mt19937* random_;
};

using Numbers = std::map<std::string_view, std::int64_t>;

/// Goes by names and file order alone, so that it shares nothing with the rewriter.
Numbers run_graph(const Graph& graph, Numbers scope) {
  for (const Tensor* tensor : graph.initializers)
    scope[tensor->name.text()] = integer_at(tensor->bytes, DType::int64, 0);
  for (const Node* node : graph.nodes) {
    const auto input = [&](std::size_t slot) { return scope.at(node->inputs[slot].text()); };
    std::int64_t result = 0;
    if (node->op == "If") {
      const Graph& taken = *node->attribute(input(0) != 0 ? "then_branch" : "else_branch")->graphs().front();
      result = run_graph(taken, scope).begin()->second;
    } else if (node->op == "Constant") {
      result = integer_at(node->attribute("value")->tensors().front()->bytes, DType::int64, 0);
    } else if (node->inputs.size() == 2) {
      result = node->op == "Add" ? input(0) + input(1) : input(0) - input(1);
    } else {
      result = node->op == "Neg" ? -input(0) : input(0);
    }
    scope[node->outputs.front().text()] = result;
  }
  Numbers outputs;
  for (const Declaration* output : graph.outputs)
    outputs[output->name.text()] = scope.at(output->name.text());
  return outputs;
}

std::vector<Numbers> results_of(const Model& model) {
  return {run_graph(model.main, {{"x", 1009}, {"z", 100003}, {"c", 0}}),
          run_graph(model.main, {{"x", 1013}, {"z", 100019}, {"c", 1}})};
}

/// One of several edits that keep the meaning of the node's output.
void edit_at_random(const Op& op, std::mt19937& random) {
  Rewriter& rewriter = op.rewriter();
  if (op.is("Identity") && random() % 4 != 0) {
    rewriter.bypass(op.id(), op.input(0));
  } else if (op.is("Neg") && op.producer(0).is("Neg")) {
    rewriter.bypass(op.id(), op.producer(0).input(0));
  } else if (op.is("Neg") && op.constant(0) != nullptr) {
    const Tensor value = tensor_of(rewriter, Array::filled(DType::int64, {}, -*op.scalar(0)));
    rewriter.set_constant(op.id(), {&value, 1});
  } else if (op.is("Neg")) {
    rewriter.replace(op.id(), "Sub", {op.add_scalar("zero", DType::int64, 0), op.input_name(0)});
  } else if (op.is("Sub")) {
    rewriter.replace(op.id(), "Add", {op.input_name(0), op.add("Neg", {op.input_name(1)}).output()});
  } else if (op.is("Add")) {
    std::ranges::reverse(op.edit().inputs);
  } else {
    // The node gives its result a new name, and a new node makes the old one.
    const Name inner = op.edit().outputs[0] = rewriter.fresh_name("inner");
    rewriter.insert_after(op.id(), "Identity", {inner}).outputs = {op.outputs()[0]};
  }
}

std::ptrdiff_t count_faults(const Analysis& analysis, std::initializer_list<Code> codes) {
  return std::ranges::count_if(analysis.diagnostics(), [&](const Diagnostic& fault) {
    return std::ranges::contains(codes, fault.code);
  });
}

TEST_CASE("overlapping edits keep the outputs, leave the original alone and add no fault") {
  unsigned changed = 0;
  for (unsigned seed = 0; seed < rewriter_seeds; ++seed) {
    std::mt19937 random(seed);
    const std::string text = GraphText(random).model();
    CAPTURE(seed, text);
    const AnalysisPtr original = test::analyze_text(text);
    const std::vector<Numbers> expected = results_of(original->model());
    WorkingModel working(original);
    Origins origins(original->index());
    for (int round = 0; round < 3; ++round) {
      const AnalysisPtr before = working.checked();
      Rewriter rewriter(working, onnx::backend());
      for_each_op(rewriter, {"Add", "Identity", "If", "Neg", "Sub"}, [&](const Op& op) {
        if (random() % 2 == 0) edit_at_random(op, random);
      });
      const ModelPtr after = rewriter.finish(origins);
      if (!after) continue;
      ++changed;
      working.advance(after);
      const Analysis& result = *working.checked();
      REQUIRE(results_of(*after) == expected);
      REQUIRE(results_of(before->model()) == expected);
      REQUIRE_FALSE(std::ranges::contains(result.diagnostics(), Severity::error, &Diagnostic::severity));
      // What loses its last reader is swept away.
      if (count_faults(*before, {Code::dead_node, Code::unused_initializer}) == 0)
        REQUIRE(count_faults(result, {Code::dead_node, Code::unused_initializer}) == 0);
      for (const NodeId node : result.index().nodes()) {
        if (result.index()[node].op != "Constant") REQUIRE_FALSE(origins.of(result.index()[node]).empty());
      }
    }
  }
  CHECK(changed > 2 * rewriter_seeds);
}

TEST_CASE("an edit shares every record that it does not touch") {
  for (unsigned seed = 0; seed < rewriter_seeds; ++seed) {
    std::mt19937 random(seed);
    CAPTURE(seed);
    const AnalysisPtr original = test::analyze_text(GraphText(random).model());
    const Index& index = original->index();
    WorkingModel working(original);
    Origins origins(index);
    REQUIRE(Rewriter(working, onnx::backend()).finish(origins) == nullptr);

    Rewriter rewriter(working, onnx::backend());
    const NodeId edited(random() % index.nodes().size());
    rewriter.rename(edited);
    const ModelPtr after = rewriter.finish(origins);
    const Index index_after(*after, *after->dialect);
    std::vector<NodeId> touched;
    for (NodeId node = edited; node; node = index[index.graph_of(node)].owner) touched.push_back(node);
    REQUIRE(index_after.nodes().size() == index.nodes().size());
    for (const NodeId node : index.nodes()) {
      REQUIRE((&index_after[node] != &index[node]) == std::ranges::contains(touched, node));
      REQUIRE(origins.of(index_after[node]) == std::vector{node});
    }
  }
}

TEST_CASE("a fresh name is one that nothing has, in any scope") {
  for (unsigned seed = 0; seed < rewriter_seeds; ++seed) {
    std::mt19937 random(seed);
    CAPTURE(seed);
    WorkingModel working(test::analyze_text(GraphText(random).model()));
    Rewriter rewriter(working, onnx::backend());
    std::vector<Name> names;
    for (const ValueId value : rewriter.index().values()) names.push_back(rewriter.name_of(value));
    for (int turn = 0; turn < 20; ++turn) {
      const Name name = rewriter.fresh_name(names[random() % names.size()].text());
      REQUIRE_FALSE(std::ranges::contains(names, name));
      names.push_back(name);
    }
  }
}

}  // namespace
}  // namespace graphlens
