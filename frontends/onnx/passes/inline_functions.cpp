#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/ir/walk.h"
#include "core/ops/dialect.h"
#include "core/passes/renaming.h"
#include "core/support/limits.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/splice.h"

namespace graphlens::onnx::passes {
namespace {

/// What a call gives for the function's attributes.
class Arguments {
 public:
  Arguments(Store& store, const Node& call, const Function& function)
      : store_(&store), call_(&call), function_(&function) {}

  /// Puts values in the place of references, at any depth. A reference to what has no value goes.
  void bind(NodeDraft& draft) const {
    replace_graphs(*store_, draft.attributes, [&](const Graph& graph) { return bind(graph); });
    std::vector<Attribute> bound;
    for (const Attribute& attribute : draft.attributes) {
      const Attribute* value = attribute.reference.empty() ? &attribute : value_of(attribute.reference);
      if (value != nullptr) bound.emplace_back(*value).name = attribute.name;
    }
    draft.attributes = std::move(bound);
  }

 private:
  [[nodiscard]] const Attribute* value_of(Name parameter) const {
    if (const Attribute* given = call_->attribute(parameter.text())) return given;
    const Attribute* fallback = find_attribute(function_->parameters, parameter.text());
    return fallback != nullptr && fallback->type.kind != AttributeKind::undefined ? fallback : nullptr;
  }

  [[nodiscard]] const Graph* bind(const Graph& graph) const {
    Graph copy = graph;
    for (const Node*& node : copy.nodes) {
      NodeDraft draft(*store_, *node);
      bind(draft);
      node = draft.build();
    }
    return store_->add(std::move(copy));
  }

  Store* store_;
  const Node* call_;
  const Function* function_;
};

/// Inlines the calls that stand outside functions. Those that this brings out are left to the next round.
class Inliner {
 public:
  explicit Inliner(Rewriter& rewriter)
      : rewriter_(&rewriter), index_(&rewriter.index()), sizes_(index_->graphs().size()) {
    for (const OpsetImport& opset : rewriter.model().opsets)
      versions_.emplace(opset.domain.text(), opset.version);
  }

  void run() {
    if (inlined_size(main_graph, 0) > limits::nodes) {
      throw Refusal(fmt::format("the model would have more than {} nodes", limits::nodes));
    }
    bool has_inlined = false;
    for (const NodeId node : rewriter_->nodes()) {
      const Function* function = rewriter_->callee(node);
      if (function == nullptr || (*index_)[index_->graph_of(node)].function != nullptr) continue;
      if (std::string reason = obstacle((*index_)[node], *function); !reason.empty()) {
        rewriter_->skip(node, std::move(reason));
        continue;
      }
      inline_call(node, *function);
      has_inlined = true;
    }
    // A training graph may call any function.
    if (has_inlined || rewriter_->has_training()) return;
    for (const Function& function : rewriter_->model().functions) {
      if (!sizes_[index_->body_of(function)]) rewriter_->remove_function(function);
    }
    drop_emptied_domains();
  }

 private:
  void drop_emptied_domains() {
    std::set<std::uint32_t> done{Name().id()};
    for (const NodeId node : index_->nodes()) {
      if (sizes_[index_->graph_of(node)]) done.insert((*index_)[node].domain.id());
    }
    const Model& model = rewriter_->model();
    for (const Function& function : model.functions) {
      const bool is_imported = std::ranges::contains(model.opsets, function.domain, &OpsetImport::domain);
      // A model must import something.
      if (is_imported && versions_.contains("") && done.insert(function.domain.id()).second)
        rewriter_->drop_opset(function.domain);
    }
  }

  /// Leaves a size for each graph that the main one reaches.
  std::size_t inlined_size(GraphId graph, std::size_t calls) {
    if (sizes_[graph]) return *sizes_[graph];
    std::size_t size = 0;
    for (const NodeId node : (*index_)[graph].nodes) {
      const Function* function = rewriter_->callee(node);
      if (function != nullptr && (calls == limits::call_depth || function == (*index_)[graph].function)) {
        throw Refusal(fmt::format("the function '{}' calls itself, or lies more than {} calls deep",
                                  function->name, limits::call_depth),
                      node);
      }
      size += function != nullptr ? inlined_size(index_->body_of(*function), calls + 1) : 0;
      for (const GraphId inner : index_->subgraphs(node)) size += inlined_size(inner, calls);
      size = std::min(size + 1, limits::nodes + 1);
    }
    return *(sizes_[graph] = size);
  }

  [[nodiscard]] std::string obstacle(const Node& call, const Function& function) const {
    if (call.inputs.size() > function.body->inputs.size() ||
        call.outputs.size() > function.body->outputs.size()) {
      return "it has more inputs or outputs than the function";
    }
    for (const OpsetImport& opset : function.opsets) {
      const auto own = versions_.find(opset.domain.text());
      if (own == versions_.end() || own->second == opset.version) continue;
      if (const Name op = op_that_differs(function, opset, own->second); !op.empty()) {
        return fmt::format("the function's {} is that of opset {}, which differs from the model's {}", op,
                           opset.version, own->second);
      }
    }
    return {};
  }

  [[nodiscard]] Name op_that_differs(const Function& function, const OpsetImport& opset,
                                     std::int64_t version) const {
    const Dialect& dialect = rewriter_->backend().dialect();
    Name found;
    for_each_graph(*function.body, [&](const Graph& graph) {
      for (const Node* node : graph.nodes) {
        const auto schema_at = [&](std::int64_t at) {
          return dialect.find_op(node->domain.text(), node->op.text(), at).schema;
        };
        if (node->domain == opset.domain && schema_at(opset.version) != schema_at(version)) found = node->op;
      }
    });
    return found;
  }

  void inline_call(NodeId node, const Function& function) {
    for (const OpsetImport& opset : function.opsets) {
      if (versions_.emplace(opset.domain.text(), opset.version).second)
        rewriter_->import_opset(main_graph, opset.domain.text(), opset.version);
    }
    const Node& call = (*index_)[node];
    const Name prefix = call.name.empty() ? function.name : call.name;
    const Arguments arguments(rewriter_->store(), call, function);
    Splice how{
        .new_name = [&](Name name) { return rewriter_->fresh_name(fmt::format("{}_{}", prefix, name)); },
        .adjust = [&](NodeDraft& draft) { arguments.bind(draft); }};
    for (std::size_t slot = 0; slot < function.body->inputs.size(); ++slot) {
      how.names.emplace(function.body->inputs[slot]->name.id(),
                        slot < call.inputs.size() ? call.inputs[slot] : Name());
    }
    splice(*rewriter_, node, *function.body, std::move(how));
  }

  Rewriter* rewriter_;
  const Index* index_;
  IdVector<GraphId, std::optional<std::size_t>> sizes_;
  /// The model's imports, with those that inlining has added.
  std::map<std::string_view, std::int64_t> versions_;
};

void inline_functions(Rewriter& rewriter, const PassOptions& /*options*/) {
  if (!rewriter.model().functions.empty()) Inliner(rewriter).run();
}

}  // namespace

Pass inline_functions_pass() {
  return {.name = "inline-functions",
          .summary = "Replace each call of a local function by its body, and drop the functions",
          .run = inline_functions};
}

}  // namespace graphlens::onnx::passes
