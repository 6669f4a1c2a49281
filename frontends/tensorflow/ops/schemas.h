#pragma once

#include <cstdint>
#include <string_view>

#include "core/ops/dialect.h"

namespace graphlens::tensorflow {

/// The ops that lowering for Ascend puts into a GraphDef have this domain. They are not checked.
constexpr std::string_view lowered_domain = "ge";

/// `producer` is the version of GraphDef that the graph was written in.
OpLookup find_op(std::string_view domain, std::string_view name, std::int64_t producer);

}  // namespace graphlens::tensorflow
