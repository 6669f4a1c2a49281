#pragma once

#include "core/config/entry.h"
#include "core/policy/declared_shapes.h"

namespace graphlens {

/// The `shape` of a port of a declared op. The schema must have its inputs and attributes.
/// Throws `ConfigError`.
DeclaredShapes::PortShape read_port_shape(const Entry& port, const OpSchema& schema);

}  // namespace graphlens
