#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/description.h"
#include "core/ops/schema.h"
#include "core/passes/node_draft.h"

/// A node's ports: one `Declaration` for each of its tensor descriptors.
namespace graphlens::ge {

/// An empty one if the port has none.
const TensorDescription& description_of(const Declaration& port);

/// Whether it is an optional port that is not set.
inline bool is_unset(const Declaration& port) { return port.type.kind == TypeKind::unknown; }

/// A nameless port whose origin is its own type. With no layout, it is ND.
Declaration make_port(Store& store, const Type& type);
/// Changes the layouts alone.
Declaration with_layouts(Store& store, Declaration port, Name layout, Name origin_layout);

/// Gives the draft a port for each type, named after its op's. An input that is not connected and of no known
/// type is unset.
void set_ports(NodeDraft& draft, std::span<const Type> inputs, std::span<const Type> outputs);

/// Fills in the names and kinds that `ports` lack. `descriptions` runs parallel to them.
void name_ports(Store& store, std::span<const Port> declared, std::span<const Attribute> attributes,
                std::span<Declaration> ports, std::span<TensorDescription> descriptions);

}  // namespace graphlens::ge
