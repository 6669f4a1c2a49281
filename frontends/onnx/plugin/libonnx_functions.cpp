#include "frontends/onnx/plugin/libonnx_functions.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace graphlens::onnx {
namespace {

const ::onnx::OpSchema* schema_of_only_node(const ::onnx::ModelProto& model) {
  return ::onnx::OpSchemaRegistry::Schema(model.graph().node(0).op_type(),
                                          static_cast<int>(model.opset_import(0).version()));
}

void add_defaults(const ::onnx::OpSchema& schema, ::onnx::NodeProto& node) {
  for (const auto& [name, attribute] : schema.attributes()) {
    const auto is_it = [&](const ::onnx::AttributeProto& stated) { return stated.name() == name; };
    if (attribute.default_value.has_type() && std::ranges::none_of(node.attribute(), is_it))
      *node.add_attribute() = attribute.default_value;
  }
}

std::optional<::onnx::FunctionProto> body_for(const ::onnx::OpSchema& schema,
                                              const ::onnx::GraphProto& graph) {
  if (schema.HasFunction()) return *schema.GetFunction(schema.function_opset_versions().front());
  if (!schema.HasContextDependentFunction()) return std::nullopt;
  std::vector<::onnx::TypeProto> types;
  for (const std::string& name : graph.node(0).input()) {
    const auto input = std::ranges::find(graph.input(), name, &::onnx::ValueInfoProto::name);
    types.push_back(input != graph.input().end() ? input->type() : ::onnx::TypeProto());
  }
  ::onnx::FunctionProto function;
  const ::onnx::FunctionBodyBuildContextImpl context(graph.node(0), types);
  const int opset = schema.context_dependent_function_opset_versions().front();
  if (!schema.BuildContextDependentFunction(context, function, opset)) return std::nullopt;
  return function;
}

}  // namespace

std::string with_function_body(std::string_view model) try {
  ::onnx::ModelProto proto;
  const ::onnx::OpSchema* schema = proto.ParseFromString(model) ? schema_of_only_node(proto) : nullptr;
  if (schema == nullptr) return {};
  ::onnx::NodeProto& node = *proto.mutable_graph()->mutable_node(0);
  // Its version of the op may be older than the node's.
  const auto is_known = [&](const ::onnx::AttributeProto& stated) {
    return schema->attributes().contains(stated.name());
  };
  if (!std::ranges::all_of(node.attribute(), is_known) || node.input_size() > schema->max_input()) return {};
  add_defaults(*schema, node);
  std::optional<::onnx::FunctionProto> function = body_for(*schema, proto.graph());
  if (!function) return {};

  constexpr const char* domain = "body";
  node.set_domain(domain);
  function->set_domain(domain);
  *proto.mutable_opset_import() = function->opset_import();
  ::onnx::OperatorSetIdProto& import = *proto.add_opset_import();
  import.set_domain(domain);
  import.set_version(1);
  *proto.add_functions() = *std::move(function);
  return proto.SerializeAsString();
} catch (const std::runtime_error&) {
  return {};  // It does not build a body for these types or attributes.
}

}  // namespace graphlens::onnx
