#pragma once

#include "core/ir/node.h"
#include "protocol/json.h"

// What a node's own record says of its attributes, its ports and its place on a device.
namespace graphlens {

/// The value of an attribute that holds neither tensors nor graphs; of those, only their types.
Json attribute_value_json(const Attribute& attribute);

/// Adds the port's origin, ranges, kind and offset, as far as it has them.
void add_description(Json& json, const Declaration& port);

/// Adds the device, streams, workspaces and names of subgraphs, as far as the node has them.
void add_placement(Json& json, const NodeDetails& details);

/// As it was typed: 0.1, and not the 0.10000000149 that it widens to. JSON has no numbers that are not
/// finite.
Json real_json(float real);
Json real_json(double real);

}  // namespace graphlens
