#pragma once

#include <string_view>

#include "core/query/lookup.h"
#include "protocol/json.h"

// The methods that tell all about one thing in a model.
namespace graphlens {

class Analysis;
class Request;
class Weight;

/// What the parameter names. Throws the no-match error.
Entity entity_named(Request& request, std::string_view field);

/// {"name", "nodeId", "op", "domain", "graph"}: how every list gives a node.
Json node_brief_json(const Index& index, NodeId node);

/// The result of `model/node`.
Json entity_json(const Analysis& analysis, Entity entity);

/// The result of `model/tensor`, under the request's `offset` and `limit`.
Json tensor_json(const Request& request, const Index& index, const Weight& weight);

Json describe_node(Request& request);
Json describe_tensor(Request& request);

}  // namespace graphlens
