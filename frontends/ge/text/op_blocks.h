#pragma once

#include <string_view>
#include <vector>

#include "core/ir/source_map.h"

namespace graphlens::ge {

/// A text such as `op { ... }`.
struct OpBlock {
  std::string_view text;
  TextRange range;
};

struct OpBlocks {
  std::vector<OpBlock> blocks;
  /// Whether the text ends with a brace still open.
  bool is_cut_off = false;
};

/// The fields of that name that stand within one pair of braces, found by counting braces alone, which is
/// many times faster than parsing. Ops that are written in another way are just not found.
OpBlocks find_op_blocks(std::string_view text, std::string_view field);

}  // namespace graphlens::ge
