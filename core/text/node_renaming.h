#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/model_text.h"
#include "core/text/syntax.h"

namespace graphlens {

/// For formats in which edges name nodes: the edits that rename a node in a text, in every string that names
/// it or one of its outputs. If that cannot be done, the reason.
std::expected<std::vector<Replacement>, std::string> rename_node(const Index& index, const TextFile& file,
                                                                 const TextSyntax& syntax, NodeId node,
                                                                 std::string_view name);

}  // namespace graphlens
