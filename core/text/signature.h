#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/analysis/analysis.h"

namespace graphlens {

/// "Conv(X, W, B?) -> Y"
std::string signature_of(const OpSchema& schema);
std::string signature_of(const Function& function);

/// What the op, the function that is called, or the node itself calls the slot. Empty if that is unknown.
std::string_view port_name(const Analysis& analysis, NodeId node, Part part, std::size_t slot);
/// Of a slot that the node describes. Where the file does not say, a user's declaration of the op may.
PortKind port_kind(const Analysis& analysis, NodeId node, Part part, std::size_t slot);

}  // namespace graphlens
