#include "frontends/onnx/passes/layout/twins.h"

#include "frontends/onnx/passes/layout/roles.h"

namespace graphlens::onnx::passes {
namespace {

const Node* transpose(Store& store, std::string_view from, std::string_view to,
                      std::span<const std::int64_t> perm) {
  NodeDraft draft(store);
  draft.inputs = {store.intern(from)};
  draft.outputs = {store.intern(to)};
  return draft.set_op("Transpose").set_integers("perm", perm).build();
}

Function twin_of(const Op& op) {
  Store& store = op.rewriter().store();
  const OpSchema& schema = *op.rewriter().schema(op.id());
  Function twin{.domain = store.intern(nhwc_domain), .name = op.node().op, .opsets = {{Name(), op.opset()}}};
  Graph body{.outputs = {store.add(Declaration{.name = store.intern("result")})}};

  NodeDraft inner(store);
  inner.op = op.node().op;
  for (const Port& port : schema.inputs) {
    inner.inputs.push_back(store.intern(port.name));
    body.inputs.push_back(store.add(Declaration{.name = inner.inputs.back()}));
  }
  inner.inputs.front() = store.intern("nchw");
  inner.outputs = {store.intern("result_nchw")};
  for (const AttributeSchema& attribute : schema.attributes) {
    const Name name = store.intern(attribute.name);
    twin.parameters.push_back({.name = name});
    inner.set({.name = name, .type = attribute.type, .reference = name});
  }

  body.nodes = {transpose(store, schema.inputs.front().name, "nchw", to_nchw), inner.build(),
                transpose(store, "result_nchw", "result", to_nhwc)};
  twin.body = store.add(std::move(body));
  return twin;
}

}  // namespace

void call_nhwc_twin(const Op& op, NodeDraft& draft) {
  op.rewriter().add_function(twin_of(op));
  op.rewriter().import_opset(main_graph, nhwc_domain, 1);
  draft.set_op(op.node().op.text(), nhwc_domain).outputs.resize(1);
  // Some runtimes bind an input that a call leaves out only if its slot is there.
  draft.inputs.resize(op.rewriter().schema(op.id())->inputs.size());
}

}  // namespace graphlens::onnx::passes
